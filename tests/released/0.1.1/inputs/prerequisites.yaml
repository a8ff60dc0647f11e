# What the full example expects a cluster to have, beside Argo CD.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: argocds.argoproj.io}
spec:
  group: argoproj.io
  names: {kind: ArgoCD, plural: argocds}
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: "Legacy:editors", namespace: default}
roleRef: {kind: ClusterRole, name: edit}
subjects: [{kind: Group, name: old}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: legacy-viewers}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, namespace: default, name: old}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: legacy-reader}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [get]}]
