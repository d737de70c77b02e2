"""Installing through conda's settings, from a channel of one small package that is served from this process."""

import base64
import contextlib
import hashlib
import io
import json
import os
import ssl
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rbridge import RSetupError, condarc
from rbridge.install import Installation, install

FILE = "noarch/tiny-1-0.tar.bz2"
INDEX = {"name": "tiny", "version": "1", "build": "0", "build_number": 0, "depends": [], "subdir": "noarch"}


def archive():
    paths = {"paths": [{"_path": "hello", "path_type": "hardlink"}], "paths_version": 1}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as tar:
        for name, contents in {"info/index.json": INDEX, "info/paths.json": paths, "hello": 1}.items():
            member, text = tarfile.TarInfo(name), json.dumps(contents).encode()
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text))
    return packed.getvalue()


PACKAGE = archive()
ENTRY = {"size": len(PACKAGE), "sha256": hashlib.sha256(PACKAGE).hexdigest()}
CHANNEL = {
    FILE: PACKAGE,
    "noarch/repodata.json": json.dumps({"packages": {"tiny-1-0.tar.bz2": INDEX | ENTRY}}).encode(),
}


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers["Authorization"]))
        body = CHANNEL.get(self.path.partition("/mirror/conda-forge/")[2], b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET  # fmt: skip

    def log_message(self, *message):
        pass


@contextlib.contextmanager
def serving(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.asked, server.host = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def mirror():
    with serving() as server:
        yield server


@pytest.fixture(autouse=True)
def no_settings(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.upper().startswith(("CONDA", "MAMBA", "XDG_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(condarc, "SYSTEM_FOLDERS", [tmp_path / "etc"])


@pytest.fixture
def installs(tmp_path):
    def run(settings, locked=True):
        (tmp_path / ".condarc").write_text(settings)
        lock, prefix = tmp_path / "lock.json", tmp_path / "prefix"
        lock.write_text(json.dumps([ENTRY | {"file": FILE}]))
        install(Installation(tmp_path / "cache", prefix, prefix / ".ready", lock if locked else None, ("tiny",), "it"))
        return (prefix / "hello").read_text() == "1"

    return run


@pytest.mark.parametrize("locked", [True, False])
@pytest.mark.parametrize(
    "settings",
    [
        "channel_alias: http://HOST/mirror/\nmirrored_channels: {conda-forge: [http://HOST/public]}",
        "channel_alias: http://HOST/other\ncustom_channels: {conda-forge: http://HOST/mirror}",
        "mirrored_channels: {conda-forge: [http://HOST/down, http://HOST/mirror/conda-forge]}",
        "channels: [defaults, http://HOST/mirror/conda-forge]\nproxy_servers:\nunknown: 1",
    ],
)
def test_a_mirror_is_used(installs, mirror, settings, locked):
    assert installs(settings.replace("HOST", mirror.host), locked)
    assert mirror.asked[-1][0] == f"/mirror/conda-forge/{FILE}"


def test_a_variable_can_name_a_folder(installs, tmp_path, monkeypatch, mirror):
    package = tmp_path / "copy/conda-forge" / FILE
    package.parent.mkdir(parents=True)
    package.write_bytes(PACKAGE)
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", (tmp_path / "copy").as_uri())
    assert installs(f"channel_alias: http://{mirror.host}/other")


def test_the_systems_settings_are_merged_with_the_users(installs, tmp_path, mirror):
    (tmp_path / "etc/condarc.d").mkdir(parents=True)
    (tmp_path / "etc/condarc.d/site.yml").write_text(f"custom_channels: {{conda-forge: http://{mirror.host}/mirror}}")
    assert installs(f"custom_channels: {{other: http://{mirror.host}/other}}")


@pytest.mark.parametrize("by_variable", [False, True])
def test_a_proxy_is_used(installs, mirror, monkeypatch, by_variable):
    with serving() as proxy:
        if by_variable:
            monkeypatch.setenv("HTTP_PROXY", f"http://{proxy.host}")
        setting = "" if by_variable else f"proxy_servers: {{http: '{proxy.host}'}}"
        assert installs(f"channel_alias: http://{mirror.host}/mirror\n{setting}")
    assert (proxy.asked[-1][0], mirror.asked) == (f"http://{mirror.host}/mirror/conda-forge/{FILE}", [])


def test_no_proxy_exempts_a_mirror(installs, mirror, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with serving() as proxy:
        assert installs(f"channel_alias: http://{mirror.host}/mirror\nproxy_servers: {{http: '{proxy.host}'}}")
    assert not proxy.asked


def test_a_password_is_sent_and_never_shown(installs, mirror, monkeypatch, capsys):
    monkeypatch.setenv("WORD", "sesame")
    with pytest.raises(RSetupError, match="404") as failure:
        installs(f"channel_alias: http://me:${{WORD}}@{mirror.host}/t/sesame/down")
    assert mirror.asked[0][1] == f"Basic {base64.b64encode(b'me:sesame').decode()}"
    assert "sesame" not in f"{failure.value}{capsys.readouterr()}"


@pytest.mark.parametrize("verify", ["true", "'False'", "~/certificate.pem"])
def test_ssl_verify_decides_whether_a_private_certificate_is_trusted(installs, tmp_path, verify):
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mirror"
    request += " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    subprocess.run([*request.split(), "-keyout", "key.pem", "-out", "certificate.pem"], cwd=tmp_path, check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate.pem", tmp_path / "key.pem")
    outcome = pytest.raises(RSetupError, match="certificate") if verify == "true" else contextlib.nullcontext()
    with serving(tls) as mirror, outcome:
        assert installs(f"channel_alias: https://{mirror.host}/mirror\nssl_verify: {verify}")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("channels: [", r"\.condarc: it is not a YAML table"),
        ("- a", "not a YAML table"),
        ("custom_channels: here", "custom_channels has the wrong form"),
        ("ssl_verify: absent.pem", "absent.pem, which does not exist"),
    ],
)
def test_a_mistake_in_the_settings_is_named(installs, settings, message):
    with pytest.raises(RSetupError, match=message):
        installs(settings)
