"""Which providers are asked, and how each is started with no account and no network."""

import subprocess
from pathlib import Path

from .loopback import NOBODY, Loopback
from .plugin import Plugin
from .schema import Block, Object

ROOT = Path(__file__).resolve().parents[2]
# By the name of its table.
VERSIONS = {
    "aws": "6.46.0",
    "google": "7.33.0",
    "azurerm": "4.74.0",
    "aws-5": "5.100.0",
    "google-6": "6.49.2",
    "github": "5.45.0",
    "kubernetes": "3.1.0",
    "oci": "8.3.0",
    "postgresql": "1.26.0",
    "vault": "5.9.0",
    "random": "3.9.0",
    "null": "3.3.0",
    "local": "2.9.0",
    "tls": "4.3.0",
    "time": "0.14.0",
    "terraform": "1.15.5",
}
CLOUDS = ("aws", "google", "azurerm")
# Any other is asked thoroughly about every type.
LARGE = (*CLOUDS, "kubernetes", "vault")
ONLY_AT_STAKE = ("aws-5", "google-6", "oci")

# Unusual values, so that a default which comes from the provider's configuration stands out.
AWS_REGION = "ca-west-1"
GOOGLE_PLACE = {"project": "configured-project", "region": "me-west1", "zone": "me-west1-c"}
CONFIGURED = (AWS_REGION, NOBODY, *GOOGLE_PLACE.values())


def install(package: str) -> Path:
    command = [str(ROOT / "scripts/tool"), package]
    return Path(subprocess.check_output(command, text=True).strip())


def environment(home: Path, loopback: Loopback) -> dict[str, str]:
    return {
        "HOME": str(home),
        "TMPDIR": str(home),
        "CHECKPOINT_DISABLE": "1",
        "HTTP_PROXY": loopback.url,
        "HTTPS_PROXY": loopback.url,
        "SSL_CERT_FILE": str(loopback.certificate),
        "AWS_ENDPOINT_URL": loopback.url,
        "AWS_EC2_METADATA_DISABLED": "true",
        "GCE_METADATA_HOST": loopback.url.removeprefix("http://"),
        "ARM_PROVIDER_ENHANCED_VALIDATION": "false",
    }


def provider_of(table: str) -> str:
    return table.split("-")[0]


def start(table: str, home: Path, loopback: Loopback) -> Plugin:
    name = provider_of(table)
    prefix = install(f"terraform-provider-{name}={VERSIONS[table]}")
    program = next(prefix.rglob(f"terraform-provider-{name}_v*"))
    quiet = {f"TF_LOG_PROVIDER_{name.upper()}": "off"}
    plugin = Plugin(program, environment(home, loopback) | quiet)
    try:
        plugin.configure(_configuration(name, plugin.settings, loopback))
    except BaseException:
        plugin.stop()
        raise
    return plugin


def _configuration(name: str, settings: Block, loopback: Loopback) -> Object:
    if name == "aws":
        return {
            "region": AWS_REGION,
            "access_key": "dummy",
            "secret_key": "dummy",
            "max_retries": 1,
            "s3_use_path_style": True,
            "skip_credentials_validation": True,
            "skip_metadata_api_check": "true",
            "skip_requesting_account_id": True,
        }
    if name == "google":
        endpoints = [setting for setting in settings if setting.endswith("_custom_endpoint")]
        refusing = dict.fromkeys(endpoints, f"{loopback.url}/v1/")
        return {"access_token": "dummy", **GOOGLE_PLACE, **refusing}
    if name == "azurerm":
        return {
            "features": [{}],
            "metadata_host": loopback.tls_host,
            "client_secret": "dummy",
            "resource_provider_registrations": "none",
            **dict.fromkeys(("subscription_id", "tenant_id", "client_id"), NOBODY),
            **dict.fromkeys(("use_cli", "use_msi", "use_oidc", "use_aks_workload_identity"), False),
        }
    if name == "github":
        return {"base_url": f"{loopback.url}/"}
    if name == "kubernetes":
        return {"host": loopback.url}
    if name == "oci":
        return {
            "auth": "ApiKey",
            "region": "us-ashburn-1",
            "private_key_path": str(loopback.key),
            "disable_auto_retries": True,
            **dict.fromkeys(("tenancy_ocid", "user_ocid", "fingerprint"), "dummy"),
        }
    if name == "postgresql":
        host, port = loopback.tls_host.split(":")
        return {"host": host, "port": int(port), "expected_version": "17.0.0", "connect_timeout": 1}
    if name == "vault":
        return {
            "address": loopback.url,
            "token": "dummy",
            "max_retries": 0,
            "skip_child_token": True,
            "vault_version_override": "1.21.0",
        }
    return {}
