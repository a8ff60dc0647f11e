"""Argo CD tokens, signed with a key that each run makes for itself, so that the repository holds none."""

import base64
import json
import secrets
from datetime import UTC, datetime

import jwt

from kubegrant.sandbox.argocd import argocd_objects

SIGNING_KEY = "server.secretkey"

_HOUR = 3600
_OWNED = {"kubegrant/owner": "b8588f52e4e5"}  # the label for the default owner


def new_key():
    return secrets.token_hex(32)


def sign(claims, key):
    return jwt.encode(claims, key, "HS256")


def rfc3339(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def argocd_install(namespace, key, *, config=None, credentials=None):
    """Returns the objects of an Argo CD that has started once. No server is needed to plan against them."""
    objects = {each["metadata"]["name"]: each for each in argocd_objects(namespace)}
    objects["argocd-cm"]["data"] = config or {}
    objects["argocd-secret"]["stringData"] = {SIGNING_KEY: key, **(credentials or {})}
    return list(objects.values())


def accepted_tokens(objects):
    """Returns the tokens in users' Secrets that their Argo CD would accept now, by namespace and Secret."""
    data = {
        (item["kind"], item["metadata"]["namespace"], item["metadata"]["name"]): _text_data(item)
        for item in objects
        if item["kind"] in ("ConfigMap", "Secret")
    }
    accepted = {}
    for (_, namespace, name), values in data.items():
        if token := values.get("apiToken"):
            config, credentials = data["ConfigMap", namespace, "argocd-cm"], data["Secret", namespace, "argocd-secret"]
            if _is_accepted(token, config, credentials):
                accepted[namespace, name] = token
    return accepted


def _text_data(item):
    data = item.get("data", {})
    return {key: base64.b64decode(value).decode() for key, value in data.items()} if item["kind"] == "Secret" else data


def _is_accepted(token, config, credentials):
    try:
        claims = jwt.decode(token, credentials[SIGNING_KEY], ["HS256"])
    except jwt.PyJWTError:
        return False
    account = f"accounts.{claims['sub'].removesuffix(':apiKey')}"
    listed = [entry["id"] for entry in json.loads(credentials.get(f"{account}.tokens", "[]"))]
    return (
        "apiKey" in config.get(account, "")
        and config.get(f"{account}.enabled", "true") == "true"
        and claims["jti"] in listed
        and credentials.get(f"{account}.passwordMtime", "") <= rfc3339(claims["iat"])
    )


def user_in_each_state(namespace, now):
    """Returns an Argo CD whose users are named after the state that `tokens` reports for them, given tokens.yaml."""
    key = new_key()
    # User -> how many hours ago its token was issued, and for how many. The spec asks for 30.
    hours = dict.fromkeys(("valid", "revoked", "key-changed"), (1, 30))
    hours |= {"due": (25, 30), "expired": (31, 30), "outdated": (1, 20)}
    config, credentials, user_secrets = {}, {}, []
    for user in (*hours, "undeclared", "foreign"):
        marker = {"owner": "someone-else" if user == "foreign" else "kubegrant", "state": "1", "revision": "1"}
        config |= {f"accounts.{user}": "apiKey", f"kubegrant.owner.{user}": json.dumps(marker)}
    for user, (age, lifetime) in hours.items():
        issued = now - age * _HOUR
        times = {"iat": issued, "exp": issued + lifetime * _HOUR}
        claims = {"iss": "argocd", "sub": f"{user}:apiKey", "jti": f"kubegrant-{user}", **times}
        token = sign(claims, new_key() if user == "key-changed" else key)
        listed = [] if user == "revoked" else [{"id": claims["jti"], **times}]
        credentials[f"accounts.{user}.tokens"] = json.dumps(listed)
        metadata = {"name": f"{user}-local-user", "namespace": namespace, "labels": _OWNED}
        user_secrets.append(
            {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"apiToken": token}}
        )
    return [*argocd_install(namespace, key, config=config, credentials=credentials), *user_secrets]
