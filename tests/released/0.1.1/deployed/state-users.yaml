# Recorded from the release by tests/released/record.py. Do not edit.
version: 4
terraform_version: 1.15.5
serial: 15
lineage: 3f26a984-f1c2-5df3-36a8-62dd15195292
outputs:
  argocd_argocd_kubegrant:
    value:
      ci-bot: {expires: '2027-02-01T13:34:29Z', secret: ci-bot-local-user}
      dashboard: {expires: '2027-02-01T13:34:29Z', secret: dashboard-local-user}
    type:
    - object
    - ci-bot:
      - object
      - {expires: string, secret: string}
      dashboard:
      - object
      - {expires: string, secret: string}
resources:
- mode: managed
  type: kubernetes_config_map_v1_data
  name: argocd-policy_argocd_ci-bot
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      data: {policy.kubegrant-ci-bot.csv: 'p, ci-bot, applications, get, shop/*, allow

          p, ci-bot, applications, sync, shop/*, allow

          '}
      field_manager: kubegrant-user-ci-bot
      force: true
      id: argocd/argocd-rbac-cm
      metadata:
      - {name: argocd-rbac-cm, namespace: argocd}
    sensitive_attributes: []
    identity_schema_version: 0
    private: bnVsbA==
    dependencies: [data.external.argocd_argocd_kubegrant, data.external.home_argocd_argocd_kubegrant, data.kubernetes_config_map_v1.argocd_argocd_kubegrant,
      kubernetes_config_map_v1_data.argocd_argocd_ci-bot, kubernetes_secret_v1_data.argocd_argocd_ci-bot, terraform_data.argocd-check_argocd_ci-bot, terraform_data.home_argocd_argocd_kubegrant]
- mode: managed
  type: kubernetes_config_map_v1_data
  name: argocd-policy_argocd_dashboard
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      data: {policy.kubegrant-dashboard.csv: 'g, dashboard, role:readonly

          '}
      field_manager: kubegrant-user-dashboard
      force: true
      id: argocd/argocd-rbac-cm
      metadata:
      - {name: argocd-rbac-cm, namespace: argocd}
    sensitive_attributes: []
    identity_schema_version: 0
    private: bnVsbA==
    dependencies: [data.external.argocd_argocd_kubegrant, data.external.home_argocd_argocd_kubegrant, data.kubernetes_config_map_v1.argocd_argocd_kubegrant,
      kubernetes_config_map_v1_data.argocd_argocd_dashboard, kubernetes_secret_v1_data.argocd_argocd_dashboard, terraform_data.argocd-check_argocd_dashboard,
      terraform_data.home_argocd_argocd_kubegrant]
- mode: managed
  type: kubernetes_config_map_v1_data
  name: argocd_argocd_ci-bot
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      data: {accounts.ci-bot: apiKey, accounts.ci-bot.enabled: 'true', kubegrant.owner.ci-bot: '{"owner": "kubegrant", "state": "ecc1d46536c2", "revision":
          "b51e060de9ff2d6c"}', kubegrant.user.ci-bot: '{"enabled": true, "api_key": true, "login": false, "lifetime": 2592000, "auto_renew": true, "renew_before":
          864000, "rotation": ""}'}
      field_manager: kubegrant-user-ci-bot
      force: true
      id: argocd/argocd-cm
      metadata:
      - {name: argocd-cm, namespace: argocd}
    sensitive_attributes: []
    identity_schema_version: 0
    private: bnVsbA==
    dependencies: [data.external.argocd_argocd_kubegrant, data.external.home_argocd_argocd_kubegrant, data.kubernetes_config_map_v1.argocd_argocd_kubegrant,
      kubernetes_secret_v1_data.argocd_argocd_ci-bot, terraform_data.argocd-check_argocd_ci-bot, terraform_data.home_argocd_argocd_kubegrant]
- mode: managed
  type: kubernetes_config_map_v1_data
  name: argocd_argocd_dashboard
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      data: {accounts.dashboard: apiKey, accounts.dashboard.enabled: 'true', kubegrant.owner.dashboard: '{"owner": "kubegrant", "state": "ecc1d46536c2",
          "revision": "b9133323f75b8d99"}', kubegrant.user.dashboard: '{"enabled": true, "api_key": true, "login": false, "lifetime": 2592000, "auto_renew":
          true, "renew_before": 864000, "rotation": ""}'}
      field_manager: kubegrant-user-dashboard
      force: true
      id: argocd/argocd-cm
      metadata:
      - {name: argocd-cm, namespace: argocd}
    sensitive_attributes: []
    identity_schema_version: 0
    private: bnVsbA==
    dependencies: [data.external.argocd_argocd_kubegrant, data.external.home_argocd_argocd_kubegrant, data.kubernetes_config_map_v1.argocd_argocd_kubegrant,
      kubernetes_secret_v1_data.argocd_argocd_dashboard, terraform_data.argocd-check_argocd_dashboard, terraform_data.home_argocd_argocd_kubegrant]
- mode: managed
  type: kubernetes_secret_v1
  name: argocd_argocd_ci-bot
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      binary_data: null
      binary_data_wo: null
      binary_data_wo_revision: null
      data: {apiToken: '<token of ci-bot:apiKey>', expAt: '1801488869'}
      data_wo: null
      data_wo_revision: null
      id: argocd/ci-bot-local-user
      immutable: false
      metadata:
      - annotations: {kubegrant/expires: '2027-02-01T13:34:29Z'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/owner: b8588f52e4e5, kubegrant/project: acme}
        name: ci-bot-local-user
        namespace: argocd
        resource_version: '302'
        uid: 7a4a920a-8747-4570-bc84-830d28141fc1
      timeouts: null
      type: Opaque
      wait_for_service_account_token: true
    sensitive_attributes:
    - - {type: get_attr, value: binary_data}
    - - {type: get_attr, value: data}
    - - {type: get_attr, value: data}
      - type: index
        value: {value: apiToken, type: string}
    identity_schema_version: 1
    identity: {api_version: v1, kind: Secret, name: ci-bot-local-user, namespace: argocd}
    private: eyJlMmJmYjczMC1lY2FhLTExZTYtOGY4OC0zNDM2M2JjN2M0YzAiOnsiY3JlYXRlIjo2MDAwMDAwMDAwMH19
    dependencies: [data.external.argocd_argocd_kubegrant, data.external.home_argocd_argocd_kubegrant, data.kubernetes_config_map_v1.argocd_argocd_kubegrant,
      kubernetes_config_map_v1_data.argocd-policy_argocd_ci-bot, kubernetes_config_map_v1_data.argocd_argocd_ci-bot, kubernetes_secret_v1_data.argocd_argocd_ci-bot,
      terraform_data.argocd-check_argocd_ci-bot, terraform_data.home_argocd_argocd_kubegrant]
- mode: managed
  type: kubernetes_secret_v1
  name: argocd_argocd_dashboard
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      binary_data: null
      binary_data_wo: null
      binary_data_wo_revision: null
      data: {apiToken: '<token of dashboard:apiKey>', expAt: '1801488869'}
      data_wo: null
      data_wo_revision: null
      id: argocd/dashboard-local-user
      immutable: false
      metadata:
      - annotations: {kubegrant/expires: '2027-02-01T13:34:29Z'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/owner: b8588f52e4e5, kubegrant/project: acme}
        name: dashboard-local-user
        namespace: argocd
        resource_version: '300'
        uid: 8b59ad83-8a93-4dfe-b4e3-155ed4c4f1e9
      timeouts: null
      type: Opaque
      wait_for_service_account_token: true
    sensitive_attributes:
    - - {type: get_attr, value: binary_data}
    - - {type: get_attr, value: data}
    - - {type: get_attr, value: data}
      - type: index
        value: {value: apiToken, type: string}
    identity_schema_version: 1
    identity: {api_version: v1, kind: Secret, name: dashboard-local-user, namespace: argocd}
    private: eyJlMmJmYjczMC1lY2FhLTExZTYtOGY4OC0zNDM2M2JjN2M0YzAiOnsiY3JlYXRlIjo2MDAwMDAwMDAwMH19
    dependencies: [data.external.argocd_argocd_kubegrant, data.external.home_argocd_argocd_kubegrant, data.kubernetes_config_map_v1.argocd_argocd_kubegrant,
      kubernetes_config_map_v1_data.argocd-policy_argocd_dashboard, kubernetes_config_map_v1_data.argocd_argocd_dashboard, kubernetes_secret_v1_data.argocd_argocd_dashboard,
      terraform_data.argocd-check_argocd_dashboard, terraform_data.home_argocd_argocd_kubegrant]
- mode: managed
  type: kubernetes_secret_v1_data
  name: argocd_argocd_ci-bot
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      data: {accounts.ci-bot.passwordMtime: '2027-01-02T13:34:29Z', accounts.ci-bot.tokens: '[{"id": "kubegrant-cd859427-1d28-4a4a-840a-1d364ec68a00", "iat":
          1798896869, "exp": 1801488869}]'}
      field_manager: kubegrant-user-ci-bot
      force: true
      id: argocd/argocd-secret
      metadata:
      - {name: argocd-secret, namespace: argocd}
    sensitive_attributes: []
    identity_schema_version: 0
    private: bnVsbA==
    dependencies: [data.external.argocd_argocd_kubegrant, data.external.home_argocd_argocd_kubegrant, data.kubernetes_config_map_v1.argocd_argocd_kubegrant,
      terraform_data.argocd-check_argocd_ci-bot, terraform_data.home_argocd_argocd_kubegrant]
- mode: managed
  type: kubernetes_secret_v1_data
  name: argocd_argocd_dashboard
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      data: {accounts.dashboard.passwordMtime: '2027-01-02T13:34:29Z', accounts.dashboard.tokens: '[{"id": "kubegrant-25685879-6bc5-4bed-879c-76f2a552c83a",
          "iat": 1798896869, "exp": 1801488869}]'}
      field_manager: kubegrant-user-dashboard
      force: true
      id: argocd/argocd-secret
      metadata:
      - {name: argocd-secret, namespace: argocd}
    sensitive_attributes: []
    identity_schema_version: 0
    private: bnVsbA==
    dependencies: [data.external.argocd_argocd_kubegrant, data.external.home_argocd_argocd_kubegrant, data.kubernetes_config_map_v1.argocd_argocd_kubegrant,
      terraform_data.argocd-check_argocd_dashboard, terraform_data.home_argocd_argocd_kubegrant]
- mode: managed
  type: terraform_data
  name: argocd-check_argocd_ci-bot
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: 1fdb9f46-8166-e563-5e74-7d0d71752e55
      input: null
      output: null
      triggers_replace: {value: b51e060de9ff2d6c, type: string}
    sensitive_attributes: []
    identity_schema_version: 0
    dependencies: [data.external.argocd_argocd_kubegrant, data.external.home_argocd_argocd_kubegrant, data.kubernetes_config_map_v1.argocd_argocd_kubegrant,
      terraform_data.home_argocd_argocd_kubegrant]
- mode: managed
  type: terraform_data
  name: argocd-check_argocd_dashboard
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: 3a3e57cf-483d-aaf8-b295-4b82a9b70cd4
      input: null
      output: null
      triggers_replace: {value: b9133323f75b8d99, type: string}
    sensitive_attributes: []
    identity_schema_version: 0
    dependencies: [data.external.argocd_argocd_kubegrant, data.external.home_argocd_argocd_kubegrant, data.kubernetes_config_map_v1.argocd_argocd_kubegrant,
      terraform_data.home_argocd_argocd_kubegrant]
- mode: managed
  type: terraform_data
  name: home_argocd_argocd_kubegrant
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: b539e060-ada8-679f-7661-cafad51a2a9b
      input: {value: ecc1d46536c2, type: string}
      output: {value: ecc1d46536c2, type: string}
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
    dependencies: [data.external.home_argocd_argocd_kubegrant]
- mode: managed
  type: terraform_data
  name: project_home
  provider: provider["terraform.io/builtin/terraform"].this_state_belongs_to_a_project__set_project_in_the_spec__or_give_the_spec_its_own_backend_prefix
  instances:
  - schema_version: 0
    attributes:
      id: ae2b5b8f-c778-0011-5f56-b37774c8f2f9
      input:
        value: {cluster: <uid of kube-system>, project: acme}
        type:
        - object
        - {cluster: string, project: string}
      output:
        value: {cluster: <uid of kube-system>, project: acme}
        type:
        - object
        - {cluster: string, project: string}
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
    dependencies: [data.kubernetes_namespace_v1.project]
- mode: managed
  type: terraform_data
  name: revoke_argocd
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - index_key: argocd_argocd_kubegrant
    schema_version: 0
    attributes:
      id: a389a947-214b-645e-b654-20fa0f2fdb43
      input: {value: '{"namespace":"argocd","owner":"kubegrant","state":"ecc1d46536c2","uid":"7686bdd3-8714-49af-a208-ec8b8db7799c"}', type: string}
      output: {value: '{"namespace":"argocd","owner":"kubegrant","state":"ecc1d46536c2","uid":"7686bdd3-8714-49af-a208-ec8b8db7799c"}', type: string}
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
    dependencies: [data.external.argocd_argocd_kubegrant, data.external.home_argocd_argocd_kubegrant, data.kubernetes_config_map_v1.argocd_argocd_kubegrant,
      kubernetes_config_map_v1_data.argocd-policy_argocd_ci-bot, kubernetes_config_map_v1_data.argocd-policy_argocd_dashboard, kubernetes_config_map_v1_data.argocd_argocd_ci-bot,
      kubernetes_config_map_v1_data.argocd_argocd_dashboard, kubernetes_secret_v1_data.argocd_argocd_ci-bot, kubernetes_secret_v1_data.argocd_argocd_dashboard,
      terraform_data.argocd-check_argocd_ci-bot, terraform_data.argocd-check_argocd_dashboard, terraform_data.home_argocd_argocd_kubegrant, terraform_data.sweep_argocd_argocd_kubegrant]
- mode: managed
  type: terraform_data
  name: sweep_argocd_argocd_kubegrant
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: 3721e1ec-34f4-d59b-8507-73bee5b0c0c2
      input: {value: '{"namespace":"argocd","owner":"kubegrant","state":"ecc1d46536c2","uid":"7686bdd3-8714-49af-a208-ec8b8db7799c"}', type: string}
      output: {value: '{"namespace":"argocd","owner":"kubegrant","state":"ecc1d46536c2","uid":"7686bdd3-8714-49af-a208-ec8b8db7799c"}', type: string}
      triggers_replace: {value: '', type: string}
    sensitive_attributes: []
    identity_schema_version: 0
    dependencies: [data.external.argocd_argocd_kubegrant, data.external.home_argocd_argocd_kubegrant, data.kubernetes_config_map_v1.argocd_argocd_kubegrant,
      kubernetes_config_map_v1_data.argocd-policy_argocd_ci-bot, kubernetes_config_map_v1_data.argocd-policy_argocd_dashboard, kubernetes_config_map_v1_data.argocd_argocd_ci-bot,
      kubernetes_config_map_v1_data.argocd_argocd_dashboard, kubernetes_secret_v1_data.argocd_argocd_ci-bot, kubernetes_secret_v1_data.argocd_argocd_dashboard,
      terraform_data.argocd-check_argocd_ci-bot, terraform_data.argocd-check_argocd_dashboard, terraform_data.home_argocd_argocd_kubegrant]
check_results:
- object_kind: resource
  config_addr: terraform_data.project_home
  status: pass
  objects:
  - {object_addr: terraform_data.project_home, status: pass}
