s/{name: openshift-gitops, existing: true}/{name: openshift-gitops, existing: true, labels: {tier: web}}/
