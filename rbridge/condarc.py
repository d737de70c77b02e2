"""Where the user's conda would fetch conda-forge from, and how. rattler does not read conda's settings itself."""

import contextlib
import json
import os
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import pydantic
import rattler
import yaml

from rbridge.errors import RSetupError
from rbridge.variables import variable_set

CHANNEL = "conda-forge"
SYSTEM_FOLDERS = ("/etc/conda", "/var/lib/conda", "C:/ProgramData/conda")

_Text = Annotated[str, pydantic.AfterValidator(os.path.expandvars)]


class CondaSettings(pydantic.BaseModel):
    """The settings that we follow, under conda's names."""

    channel_alias: _Text = ""
    channels: list[_Text] = []
    custom_channels: dict[str, _Text] = {}
    mirrored_channels: dict[str, list[_Text]] = {}
    proxy_servers: dict[str, _Text | None] = {}
    ssl_verify: bool | _Text = pydantic.Field(True, union_mode="left_to_right")

    def addresses(self) -> list[str]:
        """Those of conda-forge, to be tried in turn."""
        listed = [each for each in self.channels if each.rstrip("/").endswith(f"/{CHANNEL}")]
        if CHANNEL in self.custom_channels:
            return [f"{self.custom_channels[CHANNEL].rstrip('/')}/{CHANNEL}"]
        # Installers of conda write public mirrors into their own file, so those must not hide the user's alias.
        aliased = [f"{self.channel_alias.rstrip('/')}/{CHANNEL}"] if self.channel_alias else []
        return listed or aliased or self.mirrored_channels.get(CHANNEL) or [CHANNEL]

    @contextlib.contextmanager
    def client(self) -> Iterator[rattler.Client]:
        config = rattler.Config()
        for scheme in ("http", "https"):
            if proxy := self.proxy_servers.get(scheme):
                config.set(f"proxy-config.{scheme}", proxy if "://" in proxy else f"http://{proxy}")
        exempt = urllib.request.getproxies_environment().get("no", "").replace(",", " ").split()
        config.set("proxy-config.non-proxy-hosts", json.dumps(exempt))
        if self.ssl_verify is False:
            config.set("tls-no-verify", "true")
        with _trusting(self.ssl_verify):
            yield rattler.Client.from_config(config)


def read_settings() -> CondaSettings:
    """A later file overrides an earlier one, and a variable overrides them all. Tables and lists are merged."""
    merged: dict[str, Any] = {}
    for layer in [*map(_read, _files()), _variables()]:
        for name, value in layer.model_dump(exclude_unset=True).items():
            if isinstance(value, dict):
                value = merged.get(name, {}) | value
            elif isinstance(value, list):
                value = value + merged.get(name, [])
            merged[name] = value
    return CondaSettings.model_construct(**merged)


def _files() -> Iterator[Path]:
    variable = os.environ.get
    conda = variable("CONDA_EXE")
    root = variable("CONDA_ROOT") or variable("MAMBA_ROOT_PREFIX") or (conda and Path(conda).parent.parent)
    xdg = variable("XDG_CONFIG_HOME")
    folders = [*SYSTEM_FOLDERS, root, xdg and Path(xdg, "conda"), "~/.config/conda", "~/.conda"]
    for place in [*folders, "~/.condarc", "~/.mambarc", *map(variable, ("CONDA_PREFIX", "CONDARC", "MAMBARC"))]:
        if place:
            path = Path(place).expanduser()
            files = [path, path / ".condarc", path / "condarc", *sorted(path.glob("condarc.d/*.y*ml"))]
            yield from filter(os.path.isfile, files)


def _read(path: Path) -> CondaSettings:
    # The libraries' own messages quote the file, which may hold a password.
    try:
        given = yaml.safe_load(path.read_bytes()) or {}
        if not isinstance(given, dict):
            raise yaml.YAMLError
        return CondaSettings.model_validate({name: value for name, value in given.items() if value is not None})
    except OSError as error:
        fault = error.strerror
    except yaml.YAMLError:
        fault = "it is not a YAML table"
    except pydantic.ValidationError as error:
        fault = f"{error.errors()[0]['loc'][0]} has the wrong form"
    raise RSetupError(f"Cannot follow conda's settings in {path}: {fault}. Correct that file, and try again.")


def _variables() -> CondaSettings:
    given: dict[str, Any] = {}
    for tool in ("MAMBA", "CONDA"):
        for name in ("channel_alias", "channels", "ssl_verify"):
            if value := os.environ.get(f"{tool}_{name.upper()}"):
                given[name] = [each.strip() for each in value.split(",")] if name == "channels" else value
    return CondaSettings.model_validate(given)


@contextlib.contextmanager
def _trusting(certificates: bool | str) -> Iterator[None]:
    """rattler takes a file of certificates only through a variable."""
    if isinstance(certificates, bool) or certificates == "truststore":
        yield
        return
    path = Path(certificates).expanduser()
    if not path.exists():
        raise RSetupError(f"conda's ssl_verify names {path}, which does not exist. Correct that setting.")
    with variable_set("SSL_CERT_DIR" if path.is_dir() else "SSL_CERT_FILE", str(path)):
        yield
