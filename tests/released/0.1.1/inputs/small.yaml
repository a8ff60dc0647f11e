namespaces: [{name: shop}]
rbac_roles:
  cluster-admin:
    - {group_name: platform, cluster_wide: true}
  view:
    - {user: ann@example.com, namespaces: [shop]}
    - {group_name: developers, namespaces: [shop]}
