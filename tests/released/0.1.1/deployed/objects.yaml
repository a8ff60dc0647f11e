# Recorded from the release by tests/released/record.py. Do not edit.
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: argocds.argoproj.io, uid: b17443dd-e4f6-49eb-ae92-4d631f12e4c3}
  spec:
    conversion: {strategy: None}
    group: argoproj.io
    names: {kind: ArgoCD, listKind: ArgoCDList, plural: argocds, singular: argocd}
    scope: Namespaced
    versions:
    - name: v1beta1
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
      served: true
      storage: true
  writtenBy: kubectl-create
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations: {kubegrant/digest: 867147c2a845, kubegrant/owner: 'acme/spec:crds/CustomResourceDefinition.apiextensions.k8s.io//widgets.example.com'}
    labels: {kubegrant/project: acme}
    name: widgets.example.com
    uid: e8f43a78-8f43-4405-b476-34f542d0f4af
    managedFields:
    - apiVersion: apiextensions.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:kubegrant/digest: {}
            f:kubegrant/owner: {}
          f:labels:
            f:kubegrant/project: {}
        f:spec:
          f:group: {}
          f:names:
            f:kind: {}
            f:plural: {}
          f:scope: {}
          f:versions: {}
      manager: kubegrant
      operation: Apply
      time: '2027-01-02T13:34:13Z'
  spec:
    conversion: {strategy: None}
    group: example.com
    names: {kind: Widget, listKind: WidgetList, plural: widgets, singular: widget}
    scope: Namespaced
    versions:
    - name: v1
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
      served: true
      storage: true
- apiVersion: v1
  kind: Namespace
  metadata:
    labels: {kubernetes.io/metadata.name: argocd}
    name: argocd
    uid: 1df1a447-2fbf-4f44-8536-7a3a30e26ac8
  spec:
    finalizers: [kubernetes]
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations: {kubegrant/declared-keys: '{"labels": ["app.kubernetes.io/managed-by", "kubegrant/project", "pod-security.kubernetes.io/enforce"], "annotations":
        ["kubegrant/owner"]}', kubegrant/owner: 'acme/spec:access/Namespace//kubegrant-expiry'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme, kubernetes.io/metadata.name: kubegrant-expiry, pod-security.kubernetes.io/enforce: restricted}
    name: kubegrant-expiry
    uid: bacb4383-e2c9-4496-a4d5-c7ce10757ec4
  spec:
    finalizers: [kubernetes]
  writtenBy: kubegrant
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations: {kubegrant/declared-keys: '{"labels": ["app.kubernetes.io/managed-by", "env", "kubegrant/project", "kubegrant/team"], "annotations": ["kubegrant/owner"]}',
      kubegrant/owner: 'acme/spec:access/Namespace//pay-dev'}
    labels: {app.kubernetes.io/managed-by: kubegrant, env: dev, kubegrant/project: acme, kubegrant/team: pay, kubernetes.io/metadata.name: pay-dev}
    name: pay-dev
    uid: e25068ba-ce62-4d2c-879d-3490125b15e9
  spec:
    finalizers: [kubernetes]
  writtenBy: kubegrant
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations: {kubegrant/declared-keys: '{"labels": ["app.kubernetes.io/managed-by", "env", "kubegrant/project", "kubegrant/team"], "annotations": ["kubegrant/owner"]}',
      kubegrant/owner: 'acme/spec:access/Namespace//shop-dev'}
    labels: {app.kubernetes.io/managed-by: kubegrant, env: dev, kubegrant/project: acme, kubegrant/team: shop, kubernetes.io/metadata.name: shop-dev}
    name: shop-dev
    uid: 99a1090e-5fab-4357-8bf6-ebb1699c21b7
  spec:
    finalizers: [kubernetes]
  writtenBy: kubegrant
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations: {example.com/contact: platform, kubegrant/declared-keys: '{"labels": ["app.kubernetes.io/managed-by", "app.kubernetes.io/part-of", "kubegrant/project",
        "pod-security.kubernetes.io/enforce", "tier"], "annotations": ["example.com/contact", "kubegrant/owner"]}', kubegrant/owner: 'acme/spec:access/Namespace//tools'}
    labels: {app.kubernetes.io/managed-by: kubegrant, app.kubernetes.io/part-of: janitor, kubegrant/project: acme, kubernetes.io/metadata.name: tools, pod-security.kubernetes.io/enforce: restricted,
      tier: tools}
    name: tools
    uid: f221f9dd-9113-458c-b29d-4c037f39364b
  spec:
    finalizers: [kubernetes]
  writtenBy: kubegrant
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations: {kubegrant/declared-keys: '{"labels": ["kubegrant/project"], "annotations": ["kubegrant/owner"]}', kubegrant/owner: 'acme/spec:access/Namespace//widgets'}
    labels: {kubegrant/project: acme, kubernetes.io/metadata.name: widgets}
    name: widgets
    uid: 6338f734-8e03-443a-99b3-b8fe04ae914f
  spec:
    finalizers: [kubernetes]
  writtenBy: kubegrant
- apiVersion: v1
  automountServiceAccountToken: true
  kind: ServiceAccount
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:access/ServiceAccount/kubegrant-expiry/expire-admin-on-call-example-com-2120cccf251f'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: expire-admin-on-call-example-com-2120cccf251f
    namespace: kubegrant-expiry
    uid: a51a7d33-8638-4283-9c90-03fa318d3c4b
  writtenBy: HashiCorp
- apiVersion: v1
  automountServiceAccountToken: true
  kind: ServiceAccount
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:access/ServiceAccount/kubegrant-expiry/expire-view-visitor-example-com-f2b4b77d4d38'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: expire-view-visitor-example-com-f2b4b77d4d38
    namespace: kubegrant-expiry
    uid: afe7a08d-0759-407d-bd8b-1e0476b6b740
  writtenBy: HashiCorp
- apiVersion: v1
  automountServiceAccountToken: false
  kind: ServiceAccount
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:access/ServiceAccount/pay-dev/deployer'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: deployer
    namespace: pay-dev
    uid: 523f49e1-477d-480f-8f5c-a1a19269101b
  writtenBy: HashiCorp
- apiVersion: v1
  automountServiceAccountToken: false
  kind: ServiceAccount
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:access/ServiceAccount/shop-dev/deployer'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: deployer
    namespace: shop-dev
    uid: 618d91a6-c43e-4e3b-a0a6-751f64572844
  writtenBy: HashiCorp
- apiVersion: v1
  automountServiceAccountToken: false
  kind: ServiceAccount
  metadata:
    annotations: {eks.amazonaws.com/role-arn: 'arn:aws:iam::123456789012:role/backup', kubegrant/owner: 'acme/spec:access/ServiceAccount/tools/backup'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: backup
    namespace: tools
    uid: fac7467c-c750-456e-b613-99b40c2c338f
  writtenBy: HashiCorp
- apiVersion: v1
  automountServiceAccountToken: true
  kind: ServiceAccount
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:operators/ServiceAccount/tools/janitor'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: janitor
    namespace: tools
    uid: 511b15cd-8075-4baa-82fb-e20da13213ff
  writtenBy: HashiCorp
- apiVersion: v1
  automountServiceAccountToken: true
  kind: ServiceAccount
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:operators/ServiceAccount/widgets/widgets'}
    labels: {kubegrant/project: acme}
    name: widgets
    namespace: widgets
    uid: 6cb41d3b-7e41-43ad-9c41-f92144463274
  writtenBy: HashiCorp
- apiVersion: v1
  data: {accounts.ci-bot: apiKey, accounts.ci-bot.enabled: 'true', accounts.dashboard: apiKey, accounts.dashboard.enabled: 'true', kubegrant.owner.ci-bot: '{"owner":
      "kubegrant", "state": "ecc1d46536c2", "revision": "b51e060de9ff2d6c"}', kubegrant.owner.dashboard: '{"owner": "kubegrant", "state": "ecc1d46536c2",
      "revision": "b9133323f75b8d99"}', kubegrant.user.ci-bot: '{"enabled": true, "api_key": true, "login": false, "lifetime": 2592000, "auto_renew": true,
      "renew_before": 864000, "rotation": ""}', kubegrant.user.dashboard: '{"enabled": true, "api_key": true, "login": false, "lifetime": 2592000, "auto_renew":
      true, "renew_before": 864000, "rotation": ""}'}
  kind: ConfigMap
  metadata:
    labels: {app.kubernetes.io/part-of: argocd}
    name: argocd-cm
    namespace: argocd
    uid: ac968e75-e040-49b4-94d2-df0626582ef7
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:accounts.ci-bot: {}
          f:accounts.ci-bot.enabled: {}
          f:kubegrant.owner.ci-bot: {}
          f:kubegrant.user.ci-bot: {}
      manager: kubegrant-user-ci-bot
      operation: Apply
      time: '2027-01-02T13:34:31Z'
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:accounts.dashboard: {}
          f:accounts.dashboard.enabled: {}
          f:kubegrant.owner.dashboard: {}
          f:kubegrant.user.dashboard: {}
      manager: kubegrant-user-dashboard
      operation: Apply
      time: '2027-01-02T13:34:31Z'
- apiVersion: v1
  data: {policy.kubegrant-ci-bot.csv: 'p, ci-bot, applications, get, shop/*, allow

      p, ci-bot, applications, sync, shop/*, allow

      ', policy.kubegrant-dashboard.csv: 'g, dashboard, role:readonly

      '}
  kind: ConfigMap
  metadata:
    labels: {app.kubernetes.io/part-of: argocd}
    name: argocd-rbac-cm
    namespace: argocd
    uid: 7686bdd3-8714-49af-a208-ec8b8db7799c
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:policy.kubegrant-ci-bot.csv: {}
      manager: kubegrant-user-ci-bot
      operation: Apply
      time: '2027-01-02T13:34:31Z'
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:policy.kubegrant-dashboard.csv: {}
      manager: kubegrant-user-dashboard
      operation: Apply
      time: '2027-01-02T13:34:31Z'
- apiVersion: v1
  data: {level: info}
  kind: ConfigMap
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:operators/ConfigMap/widgets/settings'}
    labels: {kubegrant/project: acme}
    name: settings
    namespace: widgets
    uid: 12059078-75a8-47b7-8065-76cafe62caf1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:level: {}
        f:metadata:
          f:annotations:
            f:kubegrant/owner: {}
          f:labels:
            f:kubegrant/project: {}
      manager: kubegrant
      operation: Apply
      time: '2027-01-02T13:34:23Z'
- apiVersion: v1
  kind: Secret
  metadata:
    labels: {app.kubernetes.io/part-of: argocd}
    name: argocd-secret
    namespace: argocd
    uid: 0ccff16b-4812-4bd9-b694-6ee82d085afa
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:accounts.ci-bot.passwordMtime: {}
          f:accounts.ci-bot.tokens: {}
      manager: kubegrant-user-ci-bot
      operation: Apply
      time: '2027-01-02T13:34:31Z'
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:accounts.dashboard.passwordMtime: {}
          f:accounts.dashboard.tokens: {}
      manager: kubegrant-user-dashboard
      operation: Apply
      time: '2027-01-02T13:34:31Z'
  type: Opaque
  stringData: {accounts.ci-bot.passwordMtime: '2027-01-02T13:34:29Z', accounts.ci-bot.tokens: '[{"id": "kubegrant-cd859427-1d28-4a4a-840a-1d364ec68a00",
      "iat": 1798896869, "exp": 1801488869}]', accounts.dashboard.passwordMtime: '2027-01-02T13:34:29Z', accounts.dashboard.tokens: '[{"id": "kubegrant-25685879-6bc5-4bed-879c-76f2a552c83a",
      "iat": 1798896869, "exp": 1801488869}]'}
- apiVersion: v1
  kind: Secret
  metadata:
    annotations: {kubegrant/expires: '2027-02-01T13:34:29Z'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/owner: b8588f52e4e5, kubegrant/project: acme}
    name: ci-bot-local-user
    namespace: argocd
    uid: 7a4a920a-8747-4570-bc84-830d28141fc1
  type: Opaque
  writtenBy: HashiCorp
  stringData: {apiToken: '<token of ci-bot:apiKey>', expAt: '1801488869'}
- apiVersion: v1
  kind: Secret
  metadata:
    annotations: {kubegrant/expires: '2027-02-01T13:34:29Z'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/owner: b8588f52e4e5, kubegrant/project: acme}
    name: dashboard-local-user
    namespace: argocd
    uid: 8b59ad83-8a93-4dfe-b4e3-155ed4c4f1e9
  type: Opaque
  writtenBy: HashiCorp
  stringData: {apiToken: '<token of dashboard:apiKey>', expAt: '1801488869'}
- apiVersion: v1
  kind: Secret
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:operators/Secret/widgets/login'}
    labels: {kubegrant/project: acme}
    name: login
    namespace: widgets
    uid: a6922a6a-a2d2-4829-a393-d4e06d08e7ce
  type: Opaque
  writtenBy: HashiCorp
  stringData: {password: placeholder}
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:operators/Lease.coordination.k8s.io/tools/janitor.example.com'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: janitor.example.com
    namespace: tools
    uid: ae8f707a-b272-4ec5-82c4-0f299cfdc4ac
    managedFields:
    - apiVersion: coordination.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:kubegrant/owner: {}
          f:labels:
            f:app.kubernetes.io/managed-by: {}
            f:kubegrant/project: {}
      manager: kubegrant
      operation: Apply
      time: '2027-01-02T13:34:23Z'
  spec: {}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:access/ClusterRole//expire-admin-on-call-example-com-2120cccf251f'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: expire-admin-on-call-example-com-2120cccf251f
    uid: 97958201-58d0-4739-8eef-1e159a139e70
  rules:
  - apiGroups: [rbac.authorization.k8s.io]
    resourceNames: [admin-on-call-example-com-6c84b906691b]
    resources: [rolebindings]
    verbs: [list, delete]
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:access/ClusterRole//expire-view-visitor-example-com-f2b4b77d4d38'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: expire-view-visitor-example-com-f2b4b77d4d38
    uid: 1e981d28-6231-4c39-84ae-17f45ee63d9c
  rules:
  - apiGroups: [rbac.authorization.k8s.io]
    resourceNames: [view-visitor-example-com-8ebc81bceedd]
    resources: [clusterrolebindings]
    verbs: [delete]
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:operators/ClusterRole//janitor'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: janitor
    uid: 70a633cb-32e5-4c9b-8b81-29f8f857f8d7
  rules:
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, watch]
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:access/ClusterRole//legacy-reader'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: legacy-reader
    uid: f565ce0e-9d04-4fbb-b361-b576f8d8a15f
  rules:
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get]
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:operators/ClusterRole//widgets'}
    labels: {kubegrant/project: acme}
    name: widgets
    uid: 38d1b5e9-41e9-4d4a-bb50-7dd1e6a0fe3e
  rules:
  - apiGroups: [example.com]
    resources: [widgets]
    verbs: [get, list, watch]
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:operators/Role/tools/janitor-leader-election'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: janitor-leader-election
    namespace: tools
    uid: e566b981-3f4e-46d7-9f6d-f3730fc82be5
  rules:
  - apiGroups: ['']
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [coordination.k8s.io]
    resourceNames: [janitor.example.com]
    resources: [leases]
    verbs: [update, patch, get]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:access/Role/tools/log-reader'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: log-reader
    namespace: tools
    uid: ef9f6479-cb43-41b8-88a8-93a12fbe3da9
  rules:
  - apiGroups: ['']
    resources: [pods/log, pods]
    verbs: [list, get]
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:access/ClusterRoleBinding//expire-admin-on-call-example-com-2120cccf251f'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: expire-admin-on-call-example-com-2120cccf251f
    uid: 60cddb56-cebb-467b-ac3f-f47a113cf5f2
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: expire-admin-on-call-example-com-2120cccf251f}
  subjects:
  - {kind: ServiceAccount, name: expire-admin-on-call-example-com-2120cccf251f, namespace: kubegrant-expiry}
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:access/ClusterRoleBinding//expire-view-visitor-example-com-f2b4b77d4d38'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: expire-view-visitor-example-com-f2b4b77d4d38
    uid: ec529e1f-1656-4f4c-9fe8-9d6be2df8115
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: expire-view-visitor-example-com-f2b4b77d4d38}
  subjects:
  - {kind: ServiceAccount, name: expire-view-visitor-example-com-f2b4b77d4d38, namespace: kubegrant-expiry}
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:operators/ClusterRoleBinding//janitor'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: janitor
    uid: 85bf263c-e59d-41fb-a667-204efd1d5d6e
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: janitor}
  subjects:
  - {kind: ServiceAccount, name: janitor, namespace: tools}
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:access/ClusterRoleBinding//legacy-viewers'}
    labels: {kubegrant/project: acme}
    name: legacy-viewers
    uid: 3a5c1a9e-46be-445b-8551-ae68d5575c5a
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
  subjects:
  - {kind: ServiceAccount, name: old, namespace: default}
  writtenBy: kubegrant
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    annotations: {kubegrant/display-name: Auditors, kubegrant/owner: 'acme/spec:access/ClusterRoleBinding//view-0b7d4c55-d8fa8ffabbe5'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: view-0b7d4c55-d8fa8ffabbe5
    uid: c41a3ed2-cb2b-4345-83ad-2c07177467c4
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
  subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: 0b7d4c55}
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    annotations: {kubegrant/expires: '2099-02-01T12:00:00Z', kubegrant/owner: 'acme/spec:access/ClusterRoleBinding//view-visitor-example-com-8ebc81bceedd',
      kubegrant/reason: audit}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: view-visitor-example-com-8ebc81bceedd
    uid: a89f1c10-54d9-4e30-8f08-25cb8e05ac1e
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
  subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: User, name: visitor@example.com}
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:operators/ClusterRoleBinding//widgets'}
    labels: {kubegrant/project: acme}
    name: widgets
    uid: d5c63f65-7d1c-477b-a4d0-28c5686a97db
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: widgets}
  subjects:
  - {kind: ServiceAccount, name: widgets, namespace: widgets}
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:access/RoleBinding/default/Legacy:editors'}
    labels: {kubegrant/project: acme}
    name: Legacy:editors
    namespace: default
    uid: 392010be-cb12-4f23-837f-692df9bf6225
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
  subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: old}
  writtenBy: kubegrant
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    annotations: {kubegrant/display-name: pay-devs, kubegrant/owner: 'acme/spec:access/RoleBinding/pay-dev/edit-pay-devs-0b3c669b4981'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: edit-pay-devs-0b3c669b4981
    namespace: pay-dev
    uid: 3431f9f4-bc39-4f54-9e16-de0784adecd4
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
  subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: pay-devs}
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    annotations: {kubegrant/expires: '2099-02-01T00:00:00Z', kubegrant/owner: 'acme/spec:access/RoleBinding/shop-dev/admin-on-call-example-com-6c84b906691b',
      kubegrant/reason: checkout migration}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: admin-on-call-example-com-6c84b906691b
    namespace: shop-dev
    uid: 39a896fd-2660-4533-af2c-17330c2bc0d5
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
  subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: User, name: on-call@example.com}
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    annotations: {kubegrant/display-name: shop-devs, kubegrant/owner: 'acme/spec:access/RoleBinding/shop-dev/edit-shop-devs-9e5e40741089'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: edit-shop-devs-9e5e40741089
    namespace: shop-dev
    uid: a0a95f3c-63a9-448d-a75a-1b8420ce4af3
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
  subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: shop-devs}
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    annotations: {kubegrant/display-name: shop-contractors, kubegrant/owner: 'acme/spec:access/RoleBinding/shop-dev/view-shop-contractors-4bdb8fe639ca'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: view-shop-contractors-4bdb8fe639ca
    namespace: shop-dev
    uid: 1b59b6b0-db58-4d10-8436-5c15c15016c5
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
  subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: shop-contractors}
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:operators/RoleBinding/tools/janitor-leader-election'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: janitor-leader-election
    namespace: tools
    uid: f7f4178b-cd3a-48bd-8eee-dcf491986c51
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: janitor-leader-election}
  subjects:
  - {kind: ServiceAccount, name: janitor, namespace: tools}
  writtenBy: HashiCorp
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:access/RoleBinding/tools/log-reader-tools-backup-8b557851f5ca'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: log-reader-tools-backup-8b557851f5ca
    namespace: tools
    uid: b1bf6cc4-2b0c-43d3-9e72-fc1d33d3e127
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: log-reader}
  subjects:
  - {kind: ServiceAccount, name: backup, namespace: tools}
  writtenBy: HashiCorp
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:operators/PersistentVolumeClaim/widgets/data'}
    finalizers: [kubernetes.io/pvc-protection]
    labels: {kubegrant/project: acme}
    name: data
    namespace: widgets
    uid: 8e7d2e28-edaa-4de5-9f18-f772e201ba5a
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:kubegrant/owner: {}
          f:labels:
            f:kubegrant/project: {}
        f:spec:
          f:accessModes: {}
          f:resources:
            f:requests:
              f:storage: {}
      manager: kubegrant
      operation: Apply
      time: '2027-01-02T13:34:23Z'
  spec:
    accessModes: [ReadWriteOnce]
    resources:
      requests: {storage: 1Gi}
    volumeMode: Filesystem
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations: {deployment.kubernetes.io/revision: '1', kubegrant/owner: 'acme/spec:operators/Deployment.apps/tools/janitor'}
    labels: {app.kubernetes.io/managed-by: kubegrant, app.kubernetes.io/name: janitor, kubegrant/project: acme}
    name: janitor
    namespace: tools
    uid: ad6cb1b1-cf47-4afa-9b62-da0b8720097a
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels: {app.kubernetes.io/name: janitor}
    strategy:
      rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}
      type: RollingUpdate
    template:
      metadata:
        labels: {app.kubernetes.io/name: janitor}
      spec:
        automountServiceAccountToken: true
        containers:
        - args: [--leader-elect=true]
          image: example.com/janitor:v1
          imagePullPolicy: IfNotPresent
          livenessProbe:
            failureThreshold: 3
            httpGet: {path: /healthz, port: 8081, scheme: HTTP}
            initialDelaySeconds: 15
            periodSeconds: 20
            successThreshold: 1
            timeoutSeconds: 1
          name: manager
          readinessProbe:
            failureThreshold: 3
            httpGet: {path: /readyz, port: 8081, scheme: HTTP}
            initialDelaySeconds: 5
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 1
          resources:
            limits: {memory: 256Mi}
            requests: {cpu: 10m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            privileged: false
            readOnlyRootFilesystem: true
            runAsNonRoot: true
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        enableServiceLinks: true
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext:
          runAsNonRoot: true
          seccompProfile: {type: RuntimeDefault}
        serviceAccount: janitor
        serviceAccountName: janitor
        shareProcessNamespace: false
        terminationGracePeriodSeconds: 30
  writtenBy: HashiCorp
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    annotations: {deprecated.daemonset.template.generation: '1', kubegrant/owner: 'acme/spec:operators/DaemonSet.apps/widgets/agent'}
    labels: {kubegrant/project: acme}
    name: agent
    namespace: widgets
    uid: b96941dd-d822-4177-9a5e-5ad515c3204a
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:kubegrant/owner: {}
          f:labels:
            f:kubegrant/project: {}
        f:spec:
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"agent"}:
                  .: {}
                  f:image: {}
                  f:name: {}
              f:serviceAccountName: {}
      manager: kubegrant
      operation: Apply
      time: '2027-01-02T13:34:24Z'
  spec:
    revisionHistoryLimit: 10
    selector:
      matchLabels: {app: agent}
    template:
      metadata:
        labels: {app: agent}
      spec:
        containers:
        - image: example.com/agent:v1
          imagePullPolicy: IfNotPresent
          name: agent
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        serviceAccount: widgets
        serviceAccountName: widgets
        terminationGracePeriodSeconds: 30
    updateStrategy:
      rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
      type: RollingUpdate
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:operators/Job.batch/widgets/setup'}
    labels: {kubegrant/project: acme}
    name: setup
    namespace: widgets
    uid: 3c64f7c1-11f4-4cbb-9645-8c29fed1a298
    managedFields:
    - apiVersion: batch/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:kubegrant/owner: {}
          f:labels:
            f:kubegrant/project: {}
        f:spec:
          f:template:
            f:spec:
              f:containers:
                k:{"name":"setup"}:
                  .: {}
                  f:image: {}
                  f:name: {}
              f:restartPolicy: {}
      manager: kubegrant
      operation: Apply
      time: '2027-01-02T13:34:24Z'
  spec:
    backoffLimit: 6
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    suspend: false
    template:
      metadata:
        labels: {batch.kubernetes.io/job-name: setup, job-name: setup}
      spec:
        containers:
        - image: example.com/setup:v1
          imagePullPolicy: IfNotPresent
          name: setup
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
- apiVersion: batch/v1
  kind: CronJob
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:access/CronJob.batch/kubegrant-expiry/expire-admin-on-call-example-com-2120cccf251f'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: expire-admin-on-call-example-com-2120cccf251f
    namespace: kubegrant-expiry
    uid: cb2a32d6-2ff0-45d9-a6fc-ec2393a992de
  spec:
    concurrencyPolicy: Allow
    failedJobsHistoryLimit: 1
    jobTemplate:
      metadata:
        labels: {app.kubernetes.io/managed-by: kubegrant}
      spec:
        backoffLimit: 6
        completions: 1
        manualSelector: false
        parallelism: 1
        template:
          metadata:
            labels: {app.kubernetes.io/managed-by: kubegrant}
          spec:
            automountServiceAccountToken: true
            containers:
            - args: [delete, rolebindings.rbac.authorization.k8s.io, --all-namespaces, --field-selector=metadata.name=admin-on-call-example-com-6c84b906691b,
                --ignore-not-found, --wait=false]
              command: [kubectl]
              image: registry.k8s.io/kubectl:v1.34.3
              imagePullPolicy: IfNotPresent
              name: kubectl
              resources:
                requests: {cpu: 10m, memory: 64Mi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
                privileged: false
                readOnlyRootFilesystem: true
                runAsNonRoot: true
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
            dnsPolicy: ClusterFirst
            enableServiceLinks: true
            restartPolicy: OnFailure
            schedulerName: default-scheduler
            securityContext:
              runAsNonRoot: true
              runAsUser: 65534
              seccompProfile: {type: RuntimeDefault}
            serviceAccount: expire-admin-on-call-example-com-2120cccf251f
            serviceAccountName: expire-admin-on-call-example-com-2120cccf251f
            shareProcessNamespace: false
            terminationGracePeriodSeconds: 30
    schedule: 0 0 1 2 *
    successfulJobsHistoryLimit: 3
    suspend: false
    timeZone: Etc/UTC
  writtenBy: HashiCorp
- apiVersion: batch/v1
  kind: CronJob
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:access/CronJob.batch/kubegrant-expiry/expire-view-visitor-example-com-f2b4b77d4d38'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: expire-view-visitor-example-com-f2b4b77d4d38
    namespace: kubegrant-expiry
    uid: 05218496-067a-443a-8adb-1061b2f42cdc
  spec:
    concurrencyPolicy: Allow
    failedJobsHistoryLimit: 1
    jobTemplate:
      metadata:
        labels: {app.kubernetes.io/managed-by: kubegrant}
      spec:
        backoffLimit: 6
        completions: 1
        manualSelector: false
        parallelism: 1
        template:
          metadata:
            labels: {app.kubernetes.io/managed-by: kubegrant}
          spec:
            automountServiceAccountToken: true
            containers:
            - args: [delete, clusterrolebindings.rbac.authorization.k8s.io, view-visitor-example-com-8ebc81bceedd, --ignore-not-found, --wait=false]
              command: [kubectl]
              image: registry.k8s.io/kubectl:v1.34.3
              imagePullPolicy: IfNotPresent
              name: kubectl
              resources:
                requests: {cpu: 10m, memory: 64Mi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
                privileged: false
                readOnlyRootFilesystem: true
                runAsNonRoot: true
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
            dnsPolicy: ClusterFirst
            enableServiceLinks: true
            restartPolicy: OnFailure
            schedulerName: default-scheduler
            securityContext:
              runAsNonRoot: true
              runAsUser: 65534
              seccompProfile: {type: RuntimeDefault}
            serviceAccount: expire-view-visitor-example-com-f2b4b77d4d38
            serviceAccountName: expire-view-visitor-example-com-f2b4b77d4d38
            shareProcessNamespace: false
            terminationGracePeriodSeconds: 30
    schedule: 0 12 1 2 *
    successfulJobsHistoryLimit: 3
    suspend: false
    timeZone: Etc/UTC
  writtenBy: HashiCorp
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingWebhookConfiguration
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:operators/ValidatingWebhookConfiguration.admissionregistration.k8s.io//widgets'}
    labels: {kubegrant/project: acme}
    name: widgets
    uid: a9747afd-8e17-44d5-bfd9-14d734a5bdb1
    managedFields:
    - apiVersion: admissionregistration.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:kubegrant/owner: {}
          f:labels:
            f:kubegrant/project: {}
        f:webhooks:
          k:{"name":"widgets.example.com"}:
            .: {}
            f:admissionReviewVersions: {}
            f:clientConfig:
              f:service:
                f:name: {}
                f:namespace: {}
            f:name: {}
            f:rules: {}
            f:sideEffects: {}
      manager: kubegrant
      operation: Apply
      time: '2027-01-02T13:34:24Z'
  webhooks:
  - admissionReviewVersions: [v1]
    clientConfig:
      service: {name: widgets, namespace: widgets, port: 443}
    failurePolicy: Fail
    matchPolicy: Equivalent
    name: widgets.example.com
    namespaceSelector: {}
    objectSelector: {}
    rules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: [CREATE]
      resources: [absent]
      scope: '*'
    sideEffects: None
    timeoutSeconds: 10
- apiVersion: argoproj.io/v1beta1
  kind: ArgoCD
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:instances/ArgoCD.argoproj.io/tools/managed'}
    labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
    name: managed
    namespace: tools
    uid: 7c9dc279-0b86-4bc5-8e8f-af7c6892bc47
    managedFields:
    - apiVersion: argoproj.io/v1beta1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:kubegrant/owner: {}
          f:labels:
            f:app.kubernetes.io/managed-by: {}
            f:kubegrant/project: {}
        f:spec:
          .: {}
          f:localUsers: {}
          f:rbac:
            .: {}
            f:policy: {}
      manager: kubegrant
      operation: Apply
      time: '2027-01-02T13:34:28Z'
  spec:
    localUsers:
    - {apiKey: true, autoRenewToken: true, enabled: true, name: bot, tokenLifetime: 720h}
    rbac: {policy: 'g, bot, role:readonly

        '}
- apiVersion: example.com/v1
  kind: Widget
  metadata:
    annotations: {kubegrant/owner: 'acme/spec:instances/Widget.example.com/widgets/default'}
    labels: {kubegrant/project: acme}
    name: default
    namespace: widgets
    uid: 042cd672-8031-463d-818b-de9ee7f65293
    managedFields:
    - apiVersion: example.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:kubegrant/owner: {}
          f:labels:
            f:kubegrant/project: {}
        f:spec:
          .: {}
          f:size: {}
      manager: kubegrant
      operation: Apply
      time: '2027-01-02T13:34:28Z'
  spec: {size: 1}
