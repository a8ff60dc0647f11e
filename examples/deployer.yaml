# The rights that `kubegrant deploy` needs for kubegrant.yaml. Leave out the parts for sections that you do not use.
apiVersion: v1
kind: ServiceAccount
metadata: {name: kubegrant, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kubegrant-deployer}
rules:
  # rbac_roles, adopted, roles, cluster_roles
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings, clusterrolebindings]
    verbs: [get, create, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, clusterroles]
    verbs: [get, create, patch, delete, bind, escalate]
  # project: to tell which cluster this is, and to find what was left in it
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings, clusterroles, clusterrolebindings], verbs: [list]}
  - {apiGroups: [""], resources: [namespaces], resourceNames: [kube-system], verbs: [get]}
  - {apiGroups: [""], resources: [namespaces, serviceaccounts], verbs: [list]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingadmissionpolicies, validatingadmissionpolicybindings], verbs: [list]}
  - {apiGroups: [argoproj.io], resources: [rolloutmanagers], verbs: [list]}
  # to find drift in each Argo CD, and the users and grants of one that the spec no longer has
  - {apiGroups: [""], resources: [configmaps], resourceNames: [argocd-cm, argocd-rbac-cm], verbs: [list]}
  - {apiGroups: [argoproj.io], resources: [argocds], verbs: [list]}
  # namespaces
  - {apiGroups: [""], resources: [namespaces], verbs: [get, create, patch, delete]}
  # a grant with `expires`, which also needs the rights for namespaces and service_accounts
  - {apiGroups: [batch], resources: [cronjobs], verbs: [get, list, create, update, patch, delete]}
  # service_accounts, operators
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [get, create, patch, delete]}
  # manifests, with one rule for each further kind
  - {apiGroups: [""], resources: [resourcequotas, limitranges], verbs: [get, list, create, patch, delete]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list, create, patch, delete]}
  - {apiGroups: [argoproj.io], resources: [appprojects], verbs: [get, list, create, patch, delete]}
  # crds, operators
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, create, patch, delete]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get, create, patch, delete]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, patch, delete]}
  # rollouts
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    verbs: [get, create, patch, delete]
  - {apiGroups: [argoproj.io], resources: [rolloutmanagers], verbs: [get, create, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kubegrant-deployer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kubegrant-deployer}
subjects: [{kind: ServiceAccount, name: kubegrant, namespace: kube-system}]
---
# backend: kubernetes, in the backend's namespace
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: kubegrant-state, namespace: kube-system}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, create, update, delete]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: kubegrant-deployer, namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kubegrant-state}
subjects: [{kind: ServiceAccount, name: kubegrant, namespace: kube-system}]
---
# local_users, in the namespace of each Argo CD
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: kubegrant-deployer, namespace: openshift-gitops}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [argocd-cm, argocd-rbac-cm], verbs: [get, patch]}
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, create, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: kubegrant-deployer, namespace: openshift-gitops}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kubegrant-deployer}
subjects: [{kind: ServiceAccount, name: kubegrant, namespace: kube-system}]
