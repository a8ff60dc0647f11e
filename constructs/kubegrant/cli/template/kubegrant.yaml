# yaml-language-server: $schema=kubegrant.schema.json

# Dropping a namespace from here never deletes it.
namespaces:
  - {name: team-shop}

# Role -> who gets it, and where. Remove a line, and the next deploy revokes it.
rbac_roles:
  view:
    - {group_name: shop-developers, namespaces: [team-shop]}
  edit:
    - {service_account: team-shop/deployer, namespaces: [team-shop]}

# A wrong answer stops the deploy.
checks:
  - {as_group: shop-developers, verb: list, resource: pods, namespace: team-shop, expected: yes}
  - {as_group: shop-developers, verb: get, resource: secrets, namespace: team-shop, expected: no}

# State is local until you choose a backend, for example:
# backend:
#   kubernetes: {namespace: kube-system}
