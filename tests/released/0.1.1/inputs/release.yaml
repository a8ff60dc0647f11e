# A made-up operator's release.
apiVersion: v1
kind: Namespace
metadata: {name: widgets}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: widgets, namespace: widgets}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: widgets}
rules: [{apiGroups: [example.com], resources: [widgets], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: widgets}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: widgets}
subjects: [{kind: ServiceAccount, name: widgets, namespace: widgets}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: widgets}
data: {level: info}
---
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: widgets}
stringData: {password: placeholder}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: widgets}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: setup, namespace: widgets}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: setup, image: "example.com/setup:v1"}]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: widgets}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec: {serviceAccountName: widgets, containers: [{name: agent, image: "example.com/agent:v1"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: widgets}
webhooks:
  - name: widgets.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {name: widgets, namespace: widgets}}
    # Nothing serves this resource, so the API server never calls the webhook.
    rules: [{apiGroups: [example.com], apiVersions: [v1], resources: [absent], operations: [CREATE]}]
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: default, namespace: widgets}
spec: {size: 1}
