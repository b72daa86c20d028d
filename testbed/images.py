"""The product's image, built from its Dockerfile with buildah and pushed to the lab's registry."""

import os
import shutil
import ssl
import subprocess
import tarfile

from testbed.command import ROOT
from testbed.programs import missing

RELEASED = "18dda6a"


class Images:
    def __init__(self, lab, folder):
        if absent := [name for name in ("buildah", "mmdebstrap") if not shutil.which(name)]:
            missing(f"building the image needs: apt-get install {' '.join(absent)}")
        self._lab, self._folder = lab, folder
        self._storage = (f"--root={folder / 'storage'}", f"--runroot={folder / 'run'}")

    def current(self):
        """The `trial` target, which is the ordinary image and one program more."""
        self._make_base()
        self._build(ROOT, "current", "--target=trial", "--build-arg=BASE=localhost/base")
        return self._push("current")

    def released(self):
        """The released code over the current image, which saves installing every library again."""
        source = self._folder / "released"
        export(RELEASED, source)
        (source / "Dockerfile").write_text(
            "FROM localhost/current\nUSER 0\nCOPY . /src\n"
            "RUN pip install --no-cache-dir --no-deps --force-reinstall /src\nUSER 10001:10001\n"
        )
        self._build(source, "released")
        return self._push("released")

    def remove(self):
        """They take 2 GB, and pytest keeps the folders of its last few runs."""
        self._buildah("rmi", "--all", "--force")

    def _make_base(self):
        """Debian's Python stands in for the official image, so no registry is needed."""
        container = self._buildah("from", "scratch")
        root = self._buildah("mount", container)
        trusted = ssl.get_default_verify_paths().cafile  # a package mirror may have its own CA
        _run(
            *("mmdebstrap", "--quiet", "--variant=essential", "--skip=check/empty"),
            "--include=python3-venv,passwd,ca-certificates,libstdc++6,tzdata",
            f"--customize-hook=upload {trusted} /etc/ssl/certs/ca-certificates.crt",
            *("bookworm", root, "http://deb.debian.org/debian"),
        )
        variables = {
            "PATH": "/usr/local/bin:/usr/sbin:/usr/bin",
            "PIP_CERT": "/etc/ssl/certs/ca-certificates.crt",
        }
        self._buildah("config", *(f"--env={k}={v}" for k, v in variables.items()), container)
        self._buildah("commit", "--quiet", "--rm", container, "base")

    def _build(self, context, name, *flags):
        self._buildah("build", "--isolation=chroot", f"--tag={name}", *flags, context)

    def _push(self, name):
        """Through a folder, as the registry can be reached only from the lab's network."""
        copy, address = self._folder / f"{name}.image", f"registry.lab:5000/rca-agent:{name}"
        self._buildah("push", "--quiet", "--disable-compression", name, f"dir:{copy}")
        self._lab.run(
            *("skopeo", "--insecure-policy", "copy", "-q", "--dest-tls-verify=false"),
            *("--dest-compress", "--dest-compress-level=1", f"dir:{copy}", f"docker://{address}"),
        )
        shutil.rmtree(copy)
        return address

    def _buildah(self, *arguments):
        return _run("buildah", *self._storage, *arguments)


def export(commit, folder):
    """Write the files of one of the project's commits."""
    command = ["git", "-C", ROOT, "archive", commit]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as git:
        if not git.stdout.peek(1):
            missing(f"this checkout lacks the commit {commit}")
        with tarfile.open(fileobj=git.stdout, mode="r|") as archive:
            archive.extractall(folder, filter="tar")


def _run(*command):
    done = subprocess.run(list(map(os.fspath, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout.strip()
