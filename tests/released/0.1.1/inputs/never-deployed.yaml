project: never-deployed
namespaces: [{name: revoke-lab, existing: true}]
roles:
  - {name: absent, namespace: revoke-lab, rules: [{api_groups: [""], resources: [pods], verbs: [get]}]}
