"""`edit remove`, judged by what `load_clusters` makes of the files before and after."""

import re
from collections import Counter
from pathlib import Path
from random import Random
from textwrap import dedent

import pytest

from kubegrant import load_clusters
from kubegrant.edit import draft
from tests.support.apps import AppFolder
from tests.support.files import written
from tests.support.random_yaml import RandomYaml

PEOPLE = ("ann", "bob", "cy")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KUBEGRANT_NOW", "2030-01-01T00:00:00Z")


def write(**texts):
    for name, text in texts.items():
        written(Path(), dedent(text).lstrip("\n"), f"{name}.yaml")


def text_of(name="kubegrant"):
    return Path(f"{name}.yaml").read_text()


def random_files(random):
    """Returns the data of a spec in four files. Some lists and entries are in one file twice."""
    namespaces = ["shop-dev", "shop-prod"]

    def person():
        return {"user": random.choice(PEOPLE)}

    def grants(names, scopes):
        def one():
            end = random.choice(({}, {}, {"expires": "2029-06-01"}, {"expires": "2031-06-01"}))
            who = random.choice((person(), person(), {"group_name": "ann"}, {"subject": random.choice(names)}))
            return who | {"namespaces": random.choice(scopes)} | end

        listed = [one() for _ in range(random.randint(1, 3))]
        return {"view": listed, "edit": [one(), *random.sample(listed, 1)]}

    def with_own_lists():
        return grants(["oncall", "lead"], [[*namespaces], ["shop-*"], ["shop-dev"]])

    main = {
        "include": ["more.yaml"],
        "bindings": random.choice(({}, {"user_prefix": "oidc:"})),
        "subjects": {"oncall": [person(), person()], "lead": person()},
        "team_templates": {
            "product": {
                "namespaces": [{"name": "{team}-dev"}, {"name": "{team}-prod"}],
                "rbac_roles": grants(["devs"], [["{team}-dev"]]),
                "may_grant": [{"roles": ["view", "edit"]}],
            }
        },
        "teams": [
            {"name": "shop", "template": "product", "file": "shop.yaml", "subjects": {"devs": [person(), person()]}},
            {"name": "pay", "template": "product", "subjects": {"devs": {"subject": "oncall"}}},
        ],
        "rbac_roles": with_own_lists(),
        "argocd": [{"name": "cd", "namespace": "cd", "grants": [person() | {"roles": ["admin"]}]}],
        "clusters": [
            {"name": "dev", "context": "dev", "subjects": {"oncall": [person()]}, "rbac_roles": with_own_lists()},
            {"name": "prod", "context": "prod", "include": ["prod.yaml"]},
        ],
    }
    more = {
        "adopted": [{"name": "old", "cluster_wide": True, "role": "view", "subjects": [person(), {"user": "dee"}]}],
        "argocd_grants": [{"instance": "cd", "subject": "oncall", "roles": ["readonly"], "expires": "2029-06-01"}],
    }
    only_ann = {"rbac_roles": {"view": [{"user": "ann", "cluster_wide": True, "expires": "2029-06-01"}]}}
    return {"kubegrant": main, "more": more, "shop": {"rbac_roles": with_own_lists()}, "prod": only_ann}


def write_random_files(random):
    files = {Path(f"{name}.yaml"): RandomYaml(random).file(data) for name, data in random_files(random).items()}
    for file, content in files.items():
        file.write_bytes(content)
    return files


def access():
    found = Counter()
    for spec in load_clusters("kubegrant.yaml"):
        ledger = spec.blueprint.ledger
        for row in ledger.rows:
            found[row.subject.kind, row.subject.name, row.entry.written_end, row.role, row.namespace, spec.cluster] += 1
        for row in (row for instance in ledger.argocd for row in instance.rows):
            found[row.subject.kind, row.subject.name, row.entry.written_end, row.roles, "Argo CD", spec.cluster] += 1
    return found


@pytest.mark.parametrize(
    ("option", "is_asked"),
    [
        (["--as", "ann"], lambda kind, name, *_: kind == "User" and name in ("ann", "oidc:ann")),
        (["--expired"], lambda _kind, _name, end, *_: end == "2029-06-01"),
    ],
    ids=["a person", "expired"],
)
def test_the_access_differs_by_exactly_what_was_asked_and_every_comment_above_an_entry_stays(cli, option, is_asked):
    for seed in range(15):
        random = Random(seed)
        files = write_random_files(random)
        before = access()
        status, output, _ = cli("edit", "remove", *option)
        assert status == 0, (seed, output)
        assert access() == Counter({key: count for key, count in before.items() if not is_asked(*key)}), seed
        for file, content in files.items():
            encoding = "utf-16" if content[0] == 0xFF else "utf-8"
            old, new = content.decode(encoding), file.read_bytes().decode(encoding)
            of_others = (line for line in old.splitlines() if "bob" in line and not re.search("ann|2029|[&*]", line))
            if option[0] == "--as":  # the last item in brackets may lose its comma
                assert all(line.replace(",", "") in new.replace(",", "") for line in of_others), seed
            assert all(line in new for line in old.splitlines() if line.startswith("#")), seed


def test_a_grant_that_is_written_and_then_removed_leaves_every_byte_as_it_was(cli):
    for seed in range(10):
        random = Random(seed)
        files = write_random_files(random)
        before = access()
        role, namespace = random.choice(("view", "admin")), random.choice(("shop-dev", "pay-dev"))
        clusters = random.choice((["dev", "prod"], ["dev"], ["prod"]))
        only = ["--cluster", *clusters] if len(clusters) == 1 else []
        assert cli("edit", "grant", role, "--as", "zoe", "-n", namespace, "--for", "1h", "--reason", "x", *only)[0] == 0
        after = access()
        gained = [(key[1][-3:], key[2], key[3].name, *key[4:]) for key in (after - before).elements()]
        assert gained == [("zoe", "2030-01-01T01:00:00Z", role, namespace, cluster) for cluster in clusters], seed
        assert not before - after
        assert cli("edit", "remove", "--as", "zoe")[0] == 0
        assert {file: file.read_bytes() for file in files} == files, seed


def test_a_leaver_goes_from_every_kind_of_entry_and_a_list_that_limits_stays_a_limit(cli):
    write(
        kubegrant="""
        subjects:
          lead:
            user: ann  # since May
        rbac_roles:
          admin: [{subject: lead, namespaces: [shop]}]
          cluster-admin:
            - {user: ann, cluster_wide: true}
        adopted:
          - name: old
            namespace: shop
            role: view
            subjects:
              - user: ann
        unmanaged:
          - {binding: theirs, reason: Helm's, subjects: [{user: ann}]}
        argocd:
          - name: cd
            namespace: cd
            local_users:
              - name: ann
        checks:
          - {verb: delete, resource: nodes, expected: never, except: [{user: ann}]}
          - {as: ann, verb: delete, resource: nodes, expected: yes}
          - {as: ann, verb: get, resource: /metrics, expected: no, as_written: true}
          - {subject: lead, verb: get, resource: pods, namespace: shop, expected: yes}
        accepted_findings:
          - {rule: "*", user: ann, reason: She runs it.}
        """
    )
    status, _, warnings = cli("edit", "remove", "--as", "ann")
    assert status == 0
    assert "kubegrant.yaml:18: checks[1].as: the name is still written here" in warnings
    assert text_of() == dedent(
        """\
        subjects:
          lead: []
        rbac_roles:
          admin: [{subject: lead, namespaces: [shop]}]
        adopted:
          - name: old
            namespace: shop
            role: view
            subjects: []
        unmanaged:
          - {binding: theirs, reason: Helm's, subjects: []}
        argocd:
          - name: cd
            namespace: cd
            local_users: []
        checks:
          - {verb: delete, resource: nodes, expected: never, except: []}
          - {as: ann, verb: get, resource: /metrics, expected: no, as_written: true}
          - {subject: lead, verb: get, resource: pods, namespace: shop, expected: yes}
        """
    )
    assert cli("validate")[0] == 0


def test_the_last_grant_of_a_file_leaves_a_file_that_is_still_valid(cli):
    only = "rbac_roles:\n  view:\n    - {user: ann, cluster_wide: true}\n"
    write(kubegrant=only)
    assert cli("edit", "remove", "--as", "ann")[0] == 0
    assert text_of() == "rbac_roles: {}\n"

    write(kubegrant=only.replace("ann", "bob") + "clusters: [{name: a, context: a, include: [own.yaml]}]", own=only)
    assert cli("edit", "remove", "--as", "ann")[0] == 0
    assert (text_of("own"), cli("validate")[0]) == ("# This file grants nothing.\n", 0)


def test_a_broken_file_and_a_check_that_now_fails_are_named_and_stop_nothing(cli):
    write(
        kubegrant="""
        include: [broken.yaml, old.tfvars]
        rbac_roles:
          view:
            - {user: ann, cluster_wide: true}
            - {user: Ann, cluster_wide: true}
        checks:
          - {as: ann, as_group: devs, verb: get, resource: pods, expected: yes}
        """,
        broken="rbac_roles: [",
    )
    Path("old.tfvars").write_text('rbac_roles = { edit = [{ user = "ann", namespaces = ["shop"] }] }\n')
    status, output, _ = cli("edit", "remove", "--as", "ann")
    assert (status, "user: ann" in text_of()) == (1, False)
    left = output.partition("Left for you:")[2]
    assert "old.tfvars:1: rbac_roles.edit[0]: edit for User ann in shop stays; only YAML and JSON" in left
    assert "broken.yaml:2: this can't be read, so there may be more" in left
    assert "kubegrant.yaml:6: checks[0]" in left
    assert "view for User Ann cluster-wide stays; Kubernetes knows it as 'Ann'" in left


def test_what_a_template_gives_other_teams_too_stays_and_the_rest_goes(cli):
    spec = """
        team_templates:
          product:
            namespaces: [{name: "{team}"}]
            rbac_roles: {admin: [{user: "{values.lead}", namespaces: ["{team}"]}]}
        teams:
          - {name: shop, template: product, values: {lead: ann}}
          - {name: pay, template: product, values: {lead: bob}}
        """
    write(kubegrant=spec + "rbac_roles: {view: [{user: ann, cluster_wide: true}]}\n")
    status, output, warnings = cli("edit", "remove", "--as", "ann")
    assert (status, text_of()) == (1, dedent(spec).lstrip())
    assert "admin for User ann in shop stays; the same entry gives admin for User bob in pay" in output
    assert "kubegrant.yaml:6: teams[0].values.lead: the name is still written here" in warnings


def test_an_edit_that_an_anchor_would_carry_elsewhere_is_not_made(cli):
    spec = """
        subjects: {oncall: &people [{user: ann}, {user: bob}]}
        argocd: [{name: cd, namespace: cd, mode: operator, spec: {people: *people}}]
        rbac_roles:
          view: [{subject: oncall, cluster_wide: true}]
        """
    write(kubegrant=spec + "  edit: [{user: ann, cluster_wide: true}]\n")
    status, output, _ = cli("edit", "remove", "--as", "ann")
    assert (status, text_of()) == (1, dedent(spec).lstrip())
    assert "stays; to remove it would change another part of the spec" in output


def test_a_denial_in_argo_cd_goes_only_with_the_rights_that_it_limits(cli):
    denial = '{instance: cd, user: ann, policy: [{resource: exec, actions: [create], object: "*/*", effect: deny}]}'
    spec = f"argocd: [{{name: cd, namespace: cd}}]\ninclude: [more.*]\nargocd_grants: [{denial}]\n"
    write(kubegrant=spec)
    Path("more.tfvars").write_text('argocd_grants = [{ instance = "cd", user = "ann", roles = ["admin"] }]\n')
    status, output, _ = cli("edit", "remove", "--as", "ann")
    assert (status, text_of()) == (1, spec)
    assert "a denial would go too, and that limits role:admin for User ann" in output

    Path("more.tfvars").unlink()
    write(more="argocd_grants: [{instance: cd, user: ann, roles: [admin]}]")
    assert (cli("edit", "remove", "--as", "ann")[0], "ann" in text_of()) == (0, False)


def test_an_entry_that_merges_the_leavers_keeps_its_keys(cli):
    write(
        kubegrant="""
        rbac_roles:
          view:
            - &usual
              user: ann
              namespaces: [shop]
            - {<<: *usual, user: bob}
        """
    )
    assert cli("edit", "remove", "--as", "ann")[0] == 0
    assert [key[1] for key in access()] == ["bob"]


def test_a_group_is_found_by_its_id_or_its_display_name_unless_two_share_that(cli):
    spec = """
        rbac_roles:
          view:
            - {group_name: Devs, group_id: a1, cluster_wide: true}
            - {user: a1, cluster_wide: true}
        accepted_findings: [{rule: "*", group: Devs, reason: x}]
        """
    for name in ("Devs", "a1"):
        write(kubegrant=spec)
        assert cli("edit", "remove", "--as-group", name)[0] == 0
        assert text_of() == "rbac_roles:\n  view:\n    - {user: a1, cluster_wide: true}\n"
    write(kubegrant=spec.replace("user: a1", "group_name: Devs, group_id: b2"))
    status, _, error = cli("edit", "remove", "--as-group", "Devs")
    assert (status, error) == (2, "error: several groups are named 'Devs'; write one of: a1, b2\n")


def test_it_says_what_groups_still_give_and_takes_a_typo_for_no_success(cli):
    write(kubegrant="rbac_roles: {view: [{user: annie, cluster_wide: true}, {group_name: devs, namespaces: [shop]}]}")
    Path("members.csv").write_text("group,user\ndevs,annie\n")
    status, output, _ = cli("edit", "remove", "--as", "anie")
    assert (status, "no grant names 'anie'; did you mean 'annie'?" in output) == (1, True)
    status, output, _ = cli("edit", "remove", "--as", "annie", "--members", "members.csv")
    assert status == 0
    assert re.search(r"keeps this through groups.*\n.*\nGroup devs +view +shop", output)


def test_an_expired_entry_goes_even_if_a_guard_has_left_it_out(cli):
    write(
        kubegrant="""
        team_templates: {product: {namespaces: [{name: "{team}"}]}}
        teams: [{name: shop, template: product, file: shop.yaml}]
        accepted_findings: [{rule: "*", user: ann, reason: x, expires: 2029-12-31}]
        """,
        shop="# Ours.\nrbac_roles: {admin: [{user: ann, namespaces: [shop], expires: 2029-12-31}]}\n",
    )
    assert cli("edit", "remove", "--expired")[0] == 0
    assert (text_of("shop"), "ann" in text_of()) == ("# Ours.\n", False)


def test_redundant_bindings_and_subjects_go_and_what_only_they_give_stays(cli):
    grants = "rbac_roles: {view: [{user: ann, cluster_wide: true}]}\n"
    write(
        kubegrant=f"""
        {grants}
        adopted:
          - {{name: a, namespace: shop, role: view, subjects: [{{user: ann}}]}}
          - {{name: b, namespace: shop, role: view, subjects: [{{user: ann}}, {{user: bob}}]}}
          - {{name: c, namespace: shop, role: edit, subjects: [{{user: ann}}]}}
        """
    )
    status, out, _ = cli("edit", "remove", "--redundant")
    assert status == 0 and "deletes the bindings that grants have replaced" in out and "access ends" not in out
    assert text_of().splitlines()[3:] == [
        "  - {name: b, namespace: shop, role: view, subjects: [{user: bob}]}",
        "  - {name: c, namespace: shop, role: edit, subjects: [{user: ann}]}",
    ]


def test_a_dry_run_or_a_failed_write_changes_no_file_and_a_link_stays_a_link(cli, monkeypatch):
    only = "rbac_roles: {view: [{user: ann, cluster_wide: true}, {user: bob, cluster_wide: true}]}\n"
    write(kubegrant=f"include: [link.yaml]\n{only}", real=only)
    Path("link.yaml").symlink_to("real.yaml")
    Path("real.yaml").chmod(0o640)
    before = {file: file.read_bytes() for file in Path().iterdir()}
    assert "This would change 2 files" in cli("edit", "remove", "--as", "ann", "--dry-run")[1]

    def fails_for_the_second(source, _):
        if source.name == "real.yaml":
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(draft.shutil, "copymode", fails_for_the_second)
        status, _, error = cli("edit", "remove", "--as", "ann")
    assert (status, error) == (2, "error: can't write 'real.yaml': No space left on device; no file has changed\n")
    assert {file: file.read_bytes() for file in Path().iterdir()} == before

    assert cli("edit", "remove", "--as", "ann")[0] == 0
    assert ("ann" in text_of("real"), Path("link.yaml").is_symlink()) == (False, True)
    assert Path("real.yaml").stat().st_mode & 0o777 == 0o640


@pytest.mark.slow
def test_what_python_grants_is_listed_with_its_line_and_the_spec_is_edited_all_the_same(cli, tmp_path):
    write(kubegrant="rbac_roles: {view: [{user: ann, cluster_wide: true}, {user: bob, cluster_wide: true}]}")
    app = AppFolder(tmp_path).synth(
        """
        spec = load("kubegrant.yaml")
        RoleBindings(new_stack("spec"), "all", rbac_roles=spec.spec.rbac_roles)
        RoleBindings(new_stack("own"), "more", rbac_roles={"edit": [Grant(user="ann", namespaces=["shop"])]})
        """
    )
    expected = rf"Left for you:\n  main.py:{app.line_of('more')}: .* in shop stays; Python can't be edited\n"
    status, output, _ = cli("edit", "remove", "--as", "ann")
    assert (status, "ann" in text_of()) == (1, False)
    assert re.search(expected + "$", output), output

    Path("kubegrant.yaml").unlink()
    status, output, _ = cli("edit", "remove", "--as", "ann")
    assert (status, f"main.py:{app.line_of('more')}" in output, Path("kubegrant.yaml").exists()) == (1, True, False)


def test_a_leavers_line_in_argo_cd_is_no_longer_left_out_of_drift(cli):
    lines = """["g, ann, role:admin", "g, anne, role:admin", 'p,"ann",logs,get,*/*,allow']"""
    write(kubegrant=f"unmanaged:\n  - {{argocd: cd, lines: {lines}, reason: Helm's}}\n")
    assert cli("edit", "remove", "--as", "ann")[0] == 0
    assert 'lines: ["g, anne, role:admin"],' in text_of()
    assert cli("edit", "remove", "--as-group", "anne")[0] == 0
    assert "lines: []," in text_of()


@pytest.mark.parametrize("option", ["--as", "--as-group"])
def test_rights_in_argo_cd_that_come_from_no_grant_are_left_for_the_user(cli, option):
    write(
        kubegrant="""
        argocd:
          - name: cd
            namespace: cd
            mode: operator
            spec: {rbac: {policy: "g, ann, role:admin\\ng, bob, role:admin"}}
        manifests:
          - apiVersion: argoproj.io/v1alpha1
            kind: AppProject
            metadata: {name: shop, namespace: cd}
            spec: {roles: [{name: ci, groups: [ann]}]}
        """
    )
    status, output, _ = cli("edit", "remove", option, "ann")
    left = re.findall("`(.*)` stays in", output.partition("Left for you:")[2])
    assert (status, sorted(left)) == (1, ["g, ann, proj:shop:ci", "g, ann, role:admin"])
