# What the project `lab` once deployed. revoking.yaml grants only a part of it.
apiVersion: v1
kind: Namespace
metadata: {name: revoke-lab}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reader
  namespace: revoke-lab
  labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: lab}
  annotations: {kubegrant/owner: "lab/spec:access/Role/revoke-lab/reader"}
rules: [{apiGroups: [""], resources: [pods], verbs: [get, list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: leaver
  namespace: revoke-lab
  labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: lab}
  annotations: {kubegrant/owner: "lab/spec:access/RoleBinding/revoke-lab/leaver"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{kind: User, name: leaver@example.com}]
