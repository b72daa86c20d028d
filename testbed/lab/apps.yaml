# Tiny applications for `Lab.deploy`, which picks them by their `app` label.
#   store    serves HTTP on port 8080
#   web      calls the address in STORE_URL each second
#   indexer  reads its ConfigMap at start, and exits if `workers` is not a number
#   worker   lists Jobs through the Kubernetes API, which its RoleBinding allows
apiVersion: apps/v1
kind: Deployment
metadata: {name: store, labels: {app: store}}
spec:
  selector: {matchLabels: {app: store}}
  template:
    metadata: {labels: {app: store}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: store
          image: registry.lab:5000/busybox:1
          command: [sh, -c, "echo ok >/tmp/index.html; echo 'INFO listening on :8080'; httpd -f -p 8080 -h /tmp"]
          ports: [{containerPort: 8080}]
          readinessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 2, initialDelaySeconds: 1}
---
apiVersion: v1
kind: Service
metadata: {name: store, labels: {app: store}}
spec:
  selector: {app: store}
  ports: [{name: http, port: 8080, targetPort: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: registry.lab:5000/busybox:1
          env: [{name: STORE_URL, value: "http://store:8080/"}]
          command:
            - sh
            - -c
            - |
              while sleep 1; do
                if said=$(timeout 3 wget -q -O /dev/null "$STORE_URL" 2>&1)
                then echo "INFO GET $STORE_URL 200"
                else echo "ERROR GET $STORE_URL failed: $said"
                fi
              done
---
apiVersion: v1
kind: ConfigMap
metadata: {name: indexer, labels: {app: indexer}}
data: {workers: "4", banner: hello}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: indexer, labels: {app: indexer}}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: indexer}}
  template:
    metadata: {labels: {app: indexer}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: indexer
          image: registry.lab:5000/busybox:1
          command:
            - sh
            - -c
            - |
              workers=$(cat /etc/indexer/workers)
              case $workers in *[!0-9]*)
                echo "FATAL cannot parse /etc/indexer/workers: invalid number \"$workers\""; exit 1
              esac
              while true; do echo "INFO indexed a batch with $workers workers"; sleep 1; done
          volumeMounts: [{name: config, mountPath: /etc/indexer}]
      volumes: [{name: config, configMap: {name: indexer}}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: worker, labels: {app: worker}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: job-reader, labels: {app: worker}}
rules: [{apiGroups: [batch], resources: [jobs], verbs: [list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: worker-reads-jobs, labels: {app: worker}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: job-reader}
subjects: [{kind: ServiceAccount, name: worker}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, labels: {app: worker}}
spec:
  selector: {matchLabels: {app: worker}}
  template:
    metadata: {labels: {app: worker}}
    spec:
      terminationGracePeriodSeconds: 1
      serviceAccountName: worker
      containers:
        - name: worker
          image: registry.lab:5000/kubectl:1
          command:
            - sh
            - -c
            - |
              while true; do
                if said=$(kubectl --cache-dir /tmp/cache get jobs 2>&1)
                then echo "INFO listed the jobs"
                else echo "ERROR $said"
                fi
                sleep 2
              done
