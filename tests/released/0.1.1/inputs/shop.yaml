rbac_roles:
  view:
    - {group_name: shop-contractors, namespaces: [shop-dev]}
