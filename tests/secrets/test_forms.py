"""Secrets that only their place gives away, and those that only their look does."""

import base64
import json
import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rca.secrets import MASK, known_secrets, redact, redact_object, redacted
from rca.sources.saving import save_snapshot
from rca.state import Evidence, Incident
from rca.state.document import Document
from rca.state.raw import LogLine, LogStream, Raw

W = "winter2026x"  # too much like a word to be told by its look

BY_PLACE = [
    f"cache_peer proxy parent 3128 0 login=svc:{W}",
    f'key "rndc" {{ algorithm hmac-sha256; secret "{W}"; }};',
    f'encrypt = "{W}"',
    f"tls {{\n  dns cloudflare {W}\n}}",
    f"a001 LOGIN alice {W}",
    f"lftp -u backup,{W} ftp.corp",
    f"7z a -p{W} out.7z data",
    f"fs.s3a.secret.key={W}",
    f"spark.hadoop.fs.azure.account.key={W}",
    f"HTTP_Passwd {W}",
    f"[OUTPUT]\n    Name es\n    HTTP_Passwd {W}\n    Port 9200\n",
    f"requirepass {W}",
    f'port 6379\nmasterauth "{W}"\n',
    f"rootpw {W}",
    f"bindPW: {W}",
    f"routing_key: {W}",
    f"DB_PASSWORD_REPLICA={W}",
    f"ssl.keystore.passwordValue = {W}",
    f"-Djavax.net.ssl.trustStorePassword={W}",
    f"//registry.example.com/:_authToken={W}",
    f"snmp_community: {W}",
    f"ENV API_TOKEN {W}",
    f"machine example.com\nlogin bob\npassword {W}\n",
    f"a = 1\npassword = two {W}\nb = 2",
    f"password: |\n  first\n  {W}\nhost: db",
    f"db:\n  secretKey: >-\n    {W}\n",
    f"password:\n  {W}",
    f"api_keys:\n- first\n- {W}\n",
    f"api_keys: [first, {W}]",
    f"passwords:\n  alice: {W}\n",
    f"<property><name>fs.s3a.secret.key</name><value>{W}</value></property>",
    f"<property>\n  <name>db.password</name>\n  <value>{W}</value>\n</property>",
    f'<add key="DbPassword" value="{W}"/>',
    f'<entry key="db.password">{W}</entry>',
    f'<wsse:Password Type="text">{W}</wsse:Password>',
    f"<password><![CDATA[{W}]]></password>",
    f'<Resource username="app" password="{W}"/>',
    f"Command '['pg_dump', '--password', '{W}']' returned non-zero exit status 1",
    f'args=["mongosh","-u","root","-p","{W}"]',
    f"running [redis-cli -h cache -a {W} ping]",
    f'{{"msg": "ran mc admin user add prod backup {W}"}}',
    f'{{"log": "[\\"sshpass\\", \\"-p\\", \\"{W}\\"]"}}',
    f"args:\n  - --password\n  - {W}\n",
    f"mc admin user add prod backup {W}",
    f"mc --insecure admin user add prod backup {W}",
    f"sh -c 'mysqladmin ping -uroot -p{W}'",
    f"rabbitmqctl add_user app {W}",
    f"htpasswd -bc /etc/users admin {W}",
    f"keytool -list -storepass {W}",
    f"sqlcmd -S db -U sa -P {W}",
    f"ipmitool -H bmc -U root -P {W} sel list",
    f"smbclient //nas/share -U bob%{W}",
    f"aws configure set aws_secret_access_key {W}",
    f"echo {W} | docker login -u me --password-stdin",
    f"openssl pkcs12 -passin pass:{W}",
    f"kubectl create secret generic db --from-literal=password={W}",
    f"AUTH {W}",
    f"sent AUTH default {W} to cache:6379",
    f'1700000000.1 [0 10.0.0.7:5123] "auth" "{W}"',
    f"CONFIG SET requirepass {W}",
    f"ACL SETUSER app on >{W} ~*",
    f"user default on >{W} ~* +@all",
    f"sentinel auth-pass mymaster {W}",
    f"stats auth admin:{W}",
    f'db.auth("admin", "{W}")',
    f"setPassword('{W}')",
    f"mysqldump -u root -p'{W}' shop",
    f'{{"value": "{W}", "name": "DB_PASSWORD"}}',
    f"CREATE ROLE app LOGIN PASSWORD '{W}'",
    f"define( 'DB_PASSWORD', '{W}' );",
    f'<property name="password"><value>{W}</value></property>',
    f'<property name="Manager Password">{W}</property>',
    f"<key>APISecret</key>\n<string>{W}</string>",
    f'proxy_set_header X-Api-Key "{W}";',
    f'password = """\n{W}"""',
    f'Config {{ user: "app", password: Some("{W}") }}',
    f'Content-Disposition: form-data; name="password"\r\n\r\n{W}',
    f"basic.auth.user.info=registry:{W}",
    f'acl {{ tokens {{ agent = "{W}" }} }}',
    f"secureJsonData:\n  httpHeaderValue1: {W}",
    f"basic_auth_users:\n  alice: {W}",
    f"chpasswd:\n  list: |\n    root:{W}",
    f'PlainLoginModule required user_alice="{W}";',
    f'createUser monitor SHA "{W}" AES {W}',
    f"influx setup -u admin -p {W} -o corp",
    f'type=EXECVE argc=3 a0="app" a1="--password" a2="{W}"',
    f"A temporary password is generated for root@localhost: {W}",
    f"Password for the elastic user (reset it with the tool):\n  {W}",
    f"Unseal Key 1: {W}",
    f"#0 /app/db.php(12): PDO->__construct('mysql:host=db', 'app', '{W}')",
]

KEPT = [
    'FATAL: password authentication failed for user "app"',
    'password rejected for user app2026 by postgres15; secret "db2creds01" not found',
    "NOAUTH Authentication required.",
    "WRONGPASS invalid username-password pair or user is disabled.",
    "ERR AUTH <password> called without any password configured for the default user.",
    "AUTH failed: connection refused",
    "MINIO_ROOT_PASSWORD length should be at least 8 characters",
    "variable DB_PASSWORD is not set",
    "The Access Key Id you provided does not exist in our records.",
    "dial tcp auth:8080: connection refused",
    "GET http://token-service.shop:8080/oauth/token: 503",
    'Back-off pulling image "registry.example.com/shop/auth:2.14.1"',
    'Back-off pulling image "registry.example.com/shop/token:latest"',
    "pulled registry.example.com/app:4f9c2b7e1d03a8c65e7f90b1a2c3d4e5f6a7b8c9",
    "proxy_pass http://api:8080;",
    "fastcgi_pass php-7:9000;",
    "routing_key=orders.created partition_key=user_id",
    "token_ttl=3600 password_min_length=12 secretNamespace=shop auth_mode=ldap",
    "password_encryption = scram-sha-256",
    "existingSecret: db-creds",
    "secret:\n  secretName: db-creds\n  defaultMode: 420\n",
    "auth:\n  enabled: true\n  user: app\n",
    "auth:\n  host: dbserver01\n  user: app2026\nupstream: backend01\n",
    "tokens { ttl = 3600 } pool { primary = backend01 }",
    "password check failed on host: dbserver01",
    "docker run -u 1000 -p 8080:80 web; journalctl -u kubelet -p warning",
    "code=InvalidAccessKeyId endpoint=minio.storage.svc:9000",
    "error=ExpiredToken bucket=backups01 host=minio01a",
    "S3 error InvalidAccessKeyId from minio.storage.svc:9000, InvalidToken minio-0.minio:9000",
    "no matches for kind Role in version rbac.authorization.k8s.io/v1beta1",
    "user add failed for account bob in 3 ms",
    "ssh -p 2222 host; psql -p 5432 -U app; mkdir -p /data",
    "trace_id=4bf92f3577b34da6a3ce929d0e0e4736 span_id=00f067aa0ba902b7",
    "4bf92f3577b34da6a3ce929d0e0e4736",
    "RequestId: 17A3B9C2D4E5F601, HostId: dd9025bab4ad464b049177c95eb6ebf374d3b3fd1af9251148b6",
    f'StopPodSandbox for "{"4f9c2b7e" * 8}" failed',
    "block 01HZX3K9Q7M2V8N4T6R5W1YB0C is corrupt",
    "Serial Number: S64HNE0R512345X9K2QZ7",
    "pod api-7d4c9f8b54-x2k7q mounts pvc-7ce42c82-1807-4e8c-b5bf-992dc9e9c616",
    "at org.example.OAuth2AuthorizedClientManager$$Lambda$1437/0x00000008409c1c40.run(Unknown)",
    "XMinioAdminInvalidArgument S3V4SignatureMismatch HTTP2ConnectionError Ed25519PublicKey",
    "/var/lib/kubelet/pods/5de96127-0e4f/volumes/kubernetes.io~projected/kube-api-access-x7k2p",
]


@pytest.mark.parametrize("text", BY_PLACE)
def test_a_secret_is_known_by_its_place(text):
    clean = redact(text)
    assert W not in clean
    assert redact(clean) == clean


@pytest.mark.parametrize("text", KEPT)
def test_what_diagnosis_needs_is_kept(text):
    assert redact(text) == text


def test_the_lines_around_a_block_are_kept():
    text = f"db:\n  password: |\n    {W}\n  host: db\n"
    assert redact(text) == text.replace(W, MASK)


@pytest.mark.parametrize(
    ("alphabet", "length"),
    [
        (string.ascii_letters + string.digits, 20),
        (string.ascii_letters + string.digits + "+/", 40),
        (string.ascii_letters + string.digits + "-_", 43),
        (string.ascii_letters, 32),
        (string.ascii_uppercase + string.digits, 26),
        (string.ascii_lowercase + string.digits, 32),
        ("0123456789abcdef", 32),
    ],
)
def test_nearly_every_generated_key_is_known_by_its_look(alphabet, length):
    chance = random.Random(0)
    keys = ["".join(chance.choices(alphabet, k=length)) for _ in range(300)]
    shown = [key for key in keys if key[5:-5] in redact(f"the server rejected {key} again")]
    assert len(shown) <= 6


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*BY_PLACE, *KEPT]), min_size=2, max_size=4))
def test_other_lines_do_not_hide_a_secret(lines):
    assert W not in redact("\n".join(lines))


def pod(*mounts, **container):
    volumes = [{"name": name, "configMap": {"name": name}} for name in mounts]
    spec = {"containers": [container], "volumes": volumes}
    return {"kind": "Pod", "metadata": {"name": "app-0"}, "spec": spec}


def config(name, **data):
    return {"kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def test_a_probes_arguments_are_masked_and_known():
    given = pod(readinessProbe={"exec": {"command": ["redis-cli", "-p", "6379", "-a", W, "ping"]}})
    (container,) = redact_object(given)["spec"]["containers"]
    command = container["readinessProbe"]["exec"]["command"]
    assert command == ["redis-cli", "-p", "6379", "-a", MASK, "ping"]
    assert known_secrets({"pods": {"shop": [given]}}) == {W}


@pytest.mark.parametrize(
    "data",
    [
        {"app.yaml": f"db:\n  host: db\n  password: {W}\n"},
        {"redis.conf": f"port 6379\nrequirepass {W}\n"},
        {"userlist.txt": f'"app" "{W}"\n"other" "other"\n'},
        {".pgpass": f"db:5432:shop:app:{W}"},
    ],
)
def test_an_echo_of_a_password_in_a_config_maps_file_is_removed(data):
    secrets = known_secrets({"configmaps": {"shop": [config("app", **data)]}})
    encoded = base64.b64encode(W.encode()).decode().rstrip("=")
    item = Evidence(type="log", raw=f"db:5432 refused app/{W} ({encoded})")
    assert redacted(item, also=secrets).raw == f"db:5432 refused app/{MASK} ({MASK})"


def test_a_file_of_accounts_is_masked_wherever_its_config_map_is_shown():
    data = {"userlist.txt": f'"app" "{W}"\n', "auth.yaml": "host: idp.shop\nport: 80\n"}
    assert redact_object(config("db", **data))["data"] == data | {"userlist.txt": MASK}


NGINX = """server {
  listen 8080;
  location /api/ { proxy_pass http://api.shop:8080; proxy_read_timeout 5s; }
  proxy_set_header Host $host;
}"""
SETTINGS = "db:\n  host: pg-0\n  pool_size: 20\n  level: debug\n  peers: [a.shop.svc:7000]\n"


def test_a_snapshot_keeps_only_what_diagnosis_reads_of_a_config_map(tmp_path):
    odd = {"app.ini": f"[a]\nhandshake = {W}\n# it was plainword\nbob:plainword\n"}
    applied = config("app", **odd, nginx=NGINX, settings=SETTINGS, workers="four")
    applied["metadata"]["annotations"] = {
        "kubectl.kubernetes.io/last-applied-configuration": json.dumps(applied)
    }
    configs = [applied, config("unused", note="plainword")]
    objects = {"pods": {"shop": [pod("app")]}, "configmaps": {"shop": configs}}
    line = LogLine(LogStream("shop", "app-0"), 1.0, "started")
    document = Document(incident=Incident(id="saved"))
    save_snapshot(tmp_path, document, [Raw("kubernetes", objects=objects, logs=[line])])

    text = (tmp_path / "shop/configmaps.json").read_text()
    assert W not in text
    assert "plainword" not in text
    used, unused = (item["data"] for item in json.loads(text)["items"])
    assert (used["nginx"], used["settings"], used["workers"]) == (NGINX, SETTINGS, "four")
    assert unused == {"note": MASK}
