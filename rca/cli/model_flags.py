"""The flags that choose a model, for every command that may call one."""

from argparse import ArgumentParser


def add_model_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("model", "Nothing is sent anywhere until a model is named.")
    group.add_argument(
        "--model",
        dest="llm.model",
        metavar="NAME",
        help="let this model propose causes, which code then checks",
    )
    group.add_argument(
        "--model-url",
        dest="llm.base_url",
        metavar="URL",
        help="an OpenAI-compatible endpoint, such as http://localhost:8080/v1"
        " (default: OPENAI_BASE_URL; OpenAI's own models need none)",
    )
    group.add_argument(
        "--reasoning-effort",
        dest="llm.reasoning_effort",
        metavar="LEVEL",
        help="how hard a reasoning model thinks, such as low or high (default: the server's)",
    )
    group.add_argument(
        "--language",
        dest="language",
        metavar="LANG",
        help="of the reports: en or ko. A model can write its prose in any other",
    )
    group.add_argument(
        "--mask-names",
        dest="llm.mask_names",
        action="store_true",
        default=None,
        help="send the model stand-ins for host names and addresses",
    )
