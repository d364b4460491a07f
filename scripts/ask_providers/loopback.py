"""Stands in for every cloud and proxy.

It lets azurerm sign in, describes a DynamoDB table as empty, names the versions that a search
domain can be upgraded to, and refuses all else at once.
"""

import base64
import json
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

NOBODY = "00000000-0000-0000-0000-000000000000"


class Handler(BaseHTTPRequestHandler):
    # A process asks one provider one question at a time, so one count serves.
    refusals = 0

    def answer(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body = 403, dict[str, object](error={"code": "Refused", "message": "refused"})
        if self.path.startswith("/metadata/endpoints"):
            status, body = 200, _azure_cloud(self.headers["Host"])
        elif self.path.startswith(f"/{NOBODY}/oauth2/"):
            status, body = 200, _azure_token()
        elif self.headers.get("X-Amz-Target", "").endswith(".DescribeTable"):
            status, body = 200, {"Table": {}}
        elif "/compatibleVersions" in self.path:
            # The provider asks this with no edit too, so a count of its calls shows nothing.
            upgrades = [{"TargetVersions": ["7.10", "OpenSearch_2.13"]}]
            keys = ("CompatibleVersions", "CompatibleElasticsearchVersions")
            status, body = 200, dict.fromkeys(keys, upgrades)
        else:
            Handler.refusals += 1
        encoded = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(encoded)))
        self.end_headers()
        self.wfile.write(encoded)

    do_CONNECT = do_DELETE = do_GET = do_HEAD = do_PATCH = do_POST = do_PUT = answer

    def log_message(self, format: str, *args: object) -> None:
        pass


def _azure_cloud(host: str) -> dict[str, object]:
    url = f"https://{host}"
    return {
        "name": "loopback",
        "resourceManager": url,
        "microsoftGraphResourceId": url,
        "authentication": {
            "loginEndpoint": url,
            "audiences": [url],
            "tenant": "common",
            "identityProvider": "AAD",
        },
        "suffixes": dict.fromkeys(("storage", "keyVaultDns", "mhsmDns"), "example.test"),
    }


def _azure_token() -> dict[str, object]:
    claims = json.dumps(dict.fromkeys(("oid", "tid", "appid"), NOBODY)).encode()
    payload = base64.urlsafe_b64encode(claims).decode().rstrip("=")
    return {"access_token": f"e30.{payload}.e30", "token_type": "Bearer", "expires_in": 86400}


class Loopback:
    def __init__(self, folder: Path) -> None:
        self.certificate, self.key = folder / "certificate.pem", folder / "key.pem"
        request = (
            "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=loopback"
            " -addext subjectAltName=IP:127.0.0.1"
        )
        files = ["-keyout", str(self.key), "-out", str(self.certificate)]
        subprocess.run(request.split() + files, check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, self.key)
        self.url = f"http://{_serve(None)}"
        self.tls_host = _serve(context)


def _serve(context: ssl.SSLContext | None) -> str:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if context:
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"127.0.0.1:{server.server_port}"
