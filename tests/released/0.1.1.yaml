# Frozen. It has one of each thing that a project keeps in a cluster. Its clock is `now` in 0.1.1/cases.yaml.
project: acme
expiry: {enforce: cluster}

namespaces:
  - {name: default, existing: true}
  - {name: argocd, existing: true}
  - {name: tools, labels: {tier: tools}, annotations: {example.com/contact: platform}}

service_accounts:
  - {name: backup, namespace: tools, annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::123456789012:role/backup"}}

subjects:
  auditors: {group_name: Auditors, group_id: 0b7d4c55}

team_templates:
  product:
    namespaces: [{name: "{team}-dev", labels: {env: dev}}]
    service_accounts: [{name: deployer, namespace: "{team}-dev"}]
    rbac_roles:
      edit: [{subject: developers, namespaces: ["{team}-dev"]}]
    may_grant: [{roles: [view]}]

teams:
  - {name: shop, template: product, subjects: {developers: {group_name: shop-devs}}, file: shop.yaml}
  - {name: pay, template: product, subjects: {developers: {group_name: pay-devs}}}

bindings: {layout: flat}

rbac_roles:
  view:
    - {subject: auditors, cluster_wide: true}
    - {user: visitor@example.com, cluster_wide: true, expires: "2099-02-01T12:00:00Z", reason: audit}
  admin:
    - {user: on-call@example.com, namespaces: [shop-dev], expires: 2099-01-31, reason: checkout migration}
  Role/log-reader:
    - {service_account: tools/backup, namespaces: [tools]}

roles:
  - {name: log-reader, namespace: tools, rules: [{api_groups: [""], resources: [pods, pods/log], verbs: [get, list]}]}

cluster_roles:
  - {name: legacy-reader, adopt: true, rules: [{api_groups: [""], resources: [configmaps], verbs: [get]}]}

adopted:
  - {name: "Legacy:editors", namespace: default, role: edit, subjects: [{group_name: old}]}
  - {name: legacy-viewers, cluster_wide: true, role: view, subjects: [{service_account: default/old}]}

operators:
  - name: janitor
    namespace: tools
    image: example.com/janitor:v1
    rules: [{api_groups: [""], resources: [pods], verbs: [list, watch]}]
    leader_election: {lease: janitor.example.com}
    wait: false
  - {name: widgets, release: release.yaml, wait: false}

argocd:
  - name: main
    namespace: argocd
    local_users:
      - name: ci-bot
        token_lifetime: 720h
        policy: [{resource: applications, actions: [get, sync], object: "shop/*"}]
      - {name: dashboard, roles: [readonly]}
  - {name: managed, namespace: tools, mode: operator, local_users: [{name: bot, roles: [readonly]}]}
