# Recorded from the release by tests/released/record.py. Do not edit.
version: 4
terraform_version: 1.15.5
serial: 4
lineage: 6e5bae8a-2582-c45c-00e1-132577673574
outputs: {}
resources:
- mode: managed
  type: terraform_data
  name: declared_customresourcedefinition_customresourcedefinition_widgets-example-com__d6e23b603285
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: 39098740-ad8a-e5fd-0b23-f9b68192ad7c
      input:
        value:
          kubegrant_object:
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata:
              annotations: {kubegrant/owner: 'acme/spec:crds/CustomResourceDefinition.apiextensions.k8s.io//widgets.example.com'}
              labels: {kubegrant/project: acme}
              name: widgets.example.com
            spec:
              group: example.com
              names: {kind: Widget, plural: widgets}
              scope: Namespaced
              versions:
              - name: v1
                schema:
                  openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
                served: true
                storage: true
        type:
        - object
        - kubegrant_object:
          - object
          - apiVersion: string
            kind: string
            metadata:
            - object
            - annotations:
              - object
              - {kubegrant/owner: string}
              labels:
              - object
              - {kubegrant/project: string}
              name: string
            spec:
            - object
            - group: string
              names:
              - object
              - {kind: string, plural: string}
              scope: string
              versions:
              - tuple
              - - - object
                  - name: string
                    schema:
                    - object
                    - openAPIV3Schema:
                      - object
                      - {type: string, x-kubernetes-preserve-unknown-fields: bool}
                    served: bool
                    storage: bool
      output:
        value:
          kubegrant_object:
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata:
              annotations: {kubegrant/owner: 'acme/spec:crds/CustomResourceDefinition.apiextensions.k8s.io//widgets.example.com'}
              labels: {kubegrant/project: acme}
              name: widgets.example.com
            spec:
              group: example.com
              names: {kind: Widget, plural: widgets}
              scope: Namespaced
              versions:
              - name: v1
                schema:
                  openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
                served: true
                storage: true
        type:
        - object
        - kubegrant_object:
          - object
          - apiVersion: string
            kind: string
            metadata:
            - object
            - annotations:
              - object
              - {kubegrant/owner: string}
              labels:
              - object
              - {kubegrant/project: string}
              name: string
            spec:
            - object
            - group: string
              names:
              - object
              - {kind: string, plural: string}
              scope: string
              versions:
              - tuple
              - - - object
                  - name: string
                    schema:
                    - object
                    - openAPIV3Schema:
                      - object
                      - {type: string, x-kubernetes-preserve-unknown-fields: bool}
                    served: bool
                    storage: bool
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, terraform_data.project_home]
- mode: managed
  type: terraform_data
  name: project_home
  provider: provider["terraform.io/builtin/terraform"].this_state_belongs_to_a_project__set_project_in_the_spec__or_give_the_spec_its_own_backend_prefix
  instances:
  - schema_version: 0
    attributes:
      id: 3cd5fbbd-58d8-25d8-74e9-a1f375c1ebfa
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
check_results:
- object_kind: check
  config_addr: check.project
  status: pass
  objects:
  - {object_addr: check.project, status: pass}
- object_kind: resource
  config_addr: terraform_data.project_home
  status: pass
  objects:
  - {object_addr: terraform_data.project_home, status: pass}
