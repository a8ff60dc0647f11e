"""The life of tokens, as a real argocd-server judges them."""

import json

from kubegrant.live.argocd_users.signing import Token
from kubegrant.sandbox.processes import eventually
from tests.support import written
from tests.support.argocd import (
    answers,
    encoded,
    files_of,
    generated_by_argocd,
    session_of,
    set_passwords,
    time_in,
)
from tests.support.manifests import manifest
from tests.support.specs import argocd_spec

SHOP = [{"resource": "applications", "actions": ["get", "sync"], "object": "shop/*"}]
# Each kind of pattern that the file accepts, and a name that it must match.
GLOBS = {"a?": "ab", "b[0-9]": "b7", "c[!a-c]": "cd", "d[-_x]": "d-", "e[!xy]": "ez", "f\\.g": "f.g", "g**": "gh"}


def test_tokens_appear_renew_and_die(server, install, settle, kube_deployment, cli, tmp_path):
    def states(users):
        file = written(tmp_path, json.dumps(argocd_spec("argocd", users)), "users.json")
        status, out, _ = cli("tokens", file, "--format", "json")
        assert "eyJ" not in out
        return status, {each["user"]: each["state"] for each in json.loads(out)["users"] if each["state"] != "valid"}

    before = install.shared()
    denials = [{**SHOP[0], "object": f"shop/{glob}", "effect": "deny"} for glob in GLOBS]
    people = {name: {"login": True} for name in ("rotated", "disabled", "dropped", "paused", "renewed", "barred")}
    users = {
        "steady": {"policy": SHOP + denials, "token_lifetime": "never"},
        "narrowed": {"roles": ["readonly"], "policy": SHOP, "login": True},
        "lapsed": {"auto_renew_token": False},
        **{name: {} for name in ("shortened", "lost", "rekeyed")},
        **people,
    }
    printed = settle(argocd_spec("argocd", users))
    first = {name: install.token(name) for name in users}
    answers(server, 200, *first.values())
    eventually(lambda: server.can(first["steady"], "sync", "applications", "shop/web"))
    eventually(lambda: server.can(first["narrowed"], "get", "applications", "cart/web"))
    assert not server.can(first["steady"], "sync", "applications", "cart/web")
    assert not server.can(first["steady"], "delete", "applications", "shop/web")
    assert not any(server.can(first["steady"], "sync", "applications", f"shop/{name}") for name in GLOBS.values())
    assert not server.can(first["renewed"], "get", "applications", "shop/web")
    assert states(users) == (0, {})

    outputs = kube_deployment.run("users", "output", "-json")
    shown = json.loads(outputs)["argocd_argocd_kubegrant"]["value"]
    assert shown["steady"] == {"secret": "steady-local-user", "expires": "never"}
    assert shown["renewed"]["expires"] == Token.read(first["renewed"], "renewed").entry.expiry
    kept = files_of(kube_deployment, "users")
    for secret in (before["argocd-secret"][key] for key in ("server.secretkey", "admin.password")):
        assert secret.decode() not in kept + printed
        assert encoded(secret) not in kept + printed
    assert not any(token in kept + printed or encoded(token) in kept for token in first.values())
    assert "eyJhbGci" not in kept + printed + outputs
    assert before["argocd-rbac-cm"]["policy.csv"].strip() not in kept

    # Time passes, people meddle, and the file changes.
    set_passwords(server, "rekeyed", *people)
    answers(server, 401, first["rekeyed"])
    sessions = {name: eventually(lambda name=name: session_of(server, name)) for name in people}
    answers(server, 200, *sessions.values())
    first |= {name: install.age(name, days=1) for name in people}
    first |= {"renewed": install.age("renewed", days=25), "lapsed": install.age("lapsed", days=31)}
    answers(server, 200, *(first[name] for name in (*people, "renewed")))
    install.edit("argocd-secret", {"accounts.rekeyed.passwordMtime": time_in(days=1)})  # as by a clock that is ahead
    extra = {name: generated_by_argocd(server, name, first[name]) for name in ("steady", "rotated", "dropped")}
    answers(server, 200, *extra.values(), first["renewed"])
    install.edit("argocd-cm", {"accounts.dropped": "apiKey, login", "accounts.paused.enabled": "false"})
    install.edit("argocd-rbac-cm", {"policy.kubegrant-dropped.csv": "g, dropped, role:admin"})
    server.sandbox.cluster.request("DELETE", install.path("lost-local-user"))
    del users["dropped"]
    users |= {
        "narrowed": {"policy": [*SHOP, {**SHOP[0], "actions": ["sync"], "object": "shop/db", "effect": "deny"}]},
        "rotated": {"rotation": "2", "login": True},
        "barred": {},
        "shortened": {"token_lifetime": "1h"},
        "disabled": {"enabled": False, "login": True},
    }
    assert states(users) == (
        1,
        {"renewed": "due", "lapsed": "expired", "lost": "missing", "paused": "revoked", "rekeyed": "revoked"}
        | {"narrowed": "undeclared", "barred": "undeclared"}
        | {"rotated": "outdated", "shortened": "outdated", "disabled": "undeclared", "dropped": "undeclared"},
    )
    assert "eyJ" not in settle(argocd_spec("argocd", users))
    second = {name: install.token(name) for name in users if name != "disabled"}
    assert {name for name in second if second[name] == first[name]} == {"steady", "narrowed", "lapsed"}
    dead = [first[name] for name in ("lapsed", "rotated", "shortened", "disabled", "dropped", "lost", "paused")]
    dead += [extra["rotated"], extra["dropped"], first["barred"], first["rekeyed"]]
    dead += [sessions[name] for name in people if name != "renewed"]
    answers(server, 200, sessions["renewed"])
    answers(server, 200, *(second[name] for name in second if name != "lapsed"), first["renewed"], extra["steady"])
    answers(server, 401, *dead)
    eventually(lambda: not server.can(first["narrowed"], "get", "applications", "cart/web"))
    assert server.can(first["narrowed"], "sync", "applications", "shop/web")
    assert not server.can(first["narrowed"], "sync", "applications", "shop/db")
    assert install.traces("dropped") == []
    assert install.data("disabled-local-user") is None
    assert states(users) == (1, {"lapsed": "expired", "disabled": "disabled"})

    # Going back to the old file brings no old token or session back, nor a password that was taken away.
    users |= people | {"shortened": {}, "lapsed": {}}
    settle(argocd_spec("argocd", users))
    last = [install.token(name) for name in users]
    answers(server, 200, *last)
    answers(server, 401, *dead, second["rotated"], second["shortened"])
    answers(server, 200, session_of(server, "disabled"))
    assert [session_of(server, name) for name in ("dropped", "rotated", "barred")] == [None] * 3

    install.edit("argocd-cm", {"accounts.steady": "apiKey "})
    settle(argocd_spec("argocd", {}))
    answers(server, 401, *last, first["renewed"], extra["steady"])
    assert install.shared() == before
    assert [trace for name in users for trace in install.traces(name)] == []


def test_only_the_denials_that_the_spec_accepts_deny_anything(server, install, settle):
    def deletes_a_pod(token):
        query = "namespace=shop&resourceName=web&version=v1&kind=Pod"
        return server.request("DELETE", f"/api/v1/applications/web/resource?{query}", token).status != 403

    def restarts(token):
        body = {"name": "web", "action": "restart", "group": "apps", "version": "v1", "kind": "Deployment"}
        body |= {"namespace": "shop", "resourceName": "web"}
        return server.request("POST", "/api/v1/applications/web/resource/actions/v2", token, body).status != 403

    def denying(**actions):
        denials = [{"resource": key, "actions": each, "object": "*", "effect": "deny"} for key, each in actions.items()]
        return {"roles": ["admin"], "policy": denials}

    # Argo CD looks for the project only once it has allowed a request, which then fails with another status than 403.
    application = manifest("Application", "web", server.namespace, "argoproj.io/v1alpha1", spec={"project": "absent"})
    server.sandbox.apply(application)
    users = {"loose": denying(), "tight": denying(applications=["action/*", "delete/*"], exec=["create"])}
    settle(argocd_spec("argocd", users))
    void = ("applications, action", "applications, delete", "exec, get")
    install.edit("argocd-rbac-cm", {"policy.void.csv": "".join(f"p, loose, {each}, *, deny\n" for each in void)})
    loose, tight = map(install.token, users)
    answers(server, 200, loose, tight)
    eventually(lambda: server.can(loose, "sync", "applications", "absent/web"))
    eventually(lambda: not server.can(loose, "delete", "applications", "absent/web"))
    eventually(lambda: deletes_a_pod(loose))
    assert restarts(loose) and server.can(loose, "create", "exec", "absent/web")
    assert server.can(tight, "sync", "applications", "absent/web")
    assert not (deletes_a_pod(tight) or restarts(tight) or server.can(tight, "create", "exec", "absent/web"))
    install.edit("argocd-rbac-cm", {"policy.void.csv": None})
    settle(argocd_spec("argocd", {}))
