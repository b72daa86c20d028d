"""What `rca doctor` says of the Kubernetes API."""

from contextlib import closing

from rca.connection import SourceError
from rca.settings.sources import SourcesSettings
from rca.sources.attempt import CHECK_SECONDS, Attempt, some
from rca.sources.kubernetes.api import KubernetesApi, path_of
from rca.sources.kubernetes.objects import served


def server(settings: SourcesSettings) -> str:
    with closing(
        KubernetesApi(settings.kubernetes, Attempt("kubernetes", CHECK_SECONDS))
    ) as cluster:
        served(cluster)  # unlike the version, this needs valid credentials
        where = f"context {cluster.context}: " if cluster.context else ""
        return f"{where}{cluster.url} runs {cluster.json('/version').get('gitVersion')}"


def rbac(settings: SourcesSettings) -> str:
    """Try each read, for asking the API what is allowed would take the verb `create`."""
    attempt = Attempt("kubernetes", CHECK_SECONDS)
    with closing(KubernetesApi(settings.kubernetes, attempt)) as cluster:
        paths = {kind.plural: path_of(kind.api, kind.plural) for kind in served(cluster)}
        # Permission is checked before existence, so a 404 for this pod means "allowed".
        paths["pods/log"] = f"{path_of('/api/v1', 'pods', 'default')}/rca-doctor/log"

        def denied(name: str) -> bool:
            try:
                cluster.get(paths[name], limit=1)
            except SourceError as error:
                if error.status not in (403, 404):
                    raise
                return error.status == 403
            return False

        lacking = [name for name, is_denied in attempt.each(denied, paths) if is_denied]
    attempt.raise_gaps()
    if lacking:
        raise SourceError(f"cannot read {some(lacking, most=8)}; kubectl apply -f deploy/rbac.yaml")
    return f"may read all {len(paths)} kinds that it needs"
