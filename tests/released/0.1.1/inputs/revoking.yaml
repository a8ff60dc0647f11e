project: lab
namespaces: [{name: revoke-lab, existing: true}]
roles:
  - {name: reader, namespace: revoke-lab, rules: [{api_groups: [""], resources: [pods], verbs: [get]}]}
