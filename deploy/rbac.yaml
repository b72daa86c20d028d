# All that rca-agent needs in a cluster: get and list, and no Secrets.
apiVersion: v1
kind: Namespace
metadata:
  name: rca-agent
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: rca-agent
  namespace: rca-agent
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rca-agent
rules:
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods, nodes, events, services]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rca-agent
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rca-agent
subjects:
  - kind: ServiceAccount
    name: rca-agent
    namespace: rca-agent
