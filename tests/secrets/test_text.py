import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rca.secrets import MASK, redact

S = "Zq7xK2mVw9Lp4RtY"  # the secret in each line

LEAKS = [
    f"password={S}",
    f"DB_PASSWORD: {S}",
    f"PGPASSWORD={S} psql -h db",
    f"MINIO_ROOT_PASSWORD='{S} with spaces'",
    f"MINIO_KMS_SECRET_KEY=my-key:{S}",
    f"aws_secret_access_key = {S}",
    f"Secret Key: {S}",
    f"RootPass: {S}",
    f"비밀번호: {S}",
    f"암호: {S}",
    f"인증 토큰={S}",
    f"password=ab,c;{S}&x",
    f'{{"user": "ts", "password": "{S}"}}',
    f'{{"password": "a\\"{S}"}}',
    f"{{'apiKey': '{S}', 'db': 'ts'}}",
    f'{{"log": "{{\\"client_secret\\":\\"{S}\\"}}"}}',
    f'"password": "{S}',
    f"Config{{User:app Password:{S} Port:5432}}",
    f":password => '{S}'",
    f'{{"name":"DB_PASSWORD","value":"{S}"}}',
    f"- name: DB_PASSWORD\n  value: {S}",
    f"<password>{S}</password>",
    f"Using generated security password: {S}",
    f"login with token: {S} failed",
    f"Authorization: Bearer {S}",
    f"authorization: Basic {S}==",
    f"map[Authorization:[Bearer {S}]]",
    f'"Authorization": ["Basic {S}"]',
    f"Authorization: AWS4-HMAC-SHA256 Credential=minio/2026/s3, SignedHeaders=host, Signature={S}",
    f"X-Api-Key: {S}",
    f"Cookie: theme=dark; session={S}",
    f"sent bearer {S} to the proxy",
    f"postgres://app:{S}@db:5432/orders",
    f"redis://:{S}@cache:6379",
    f"amqp://guest:p@ss{S}@mq/",
    f"https://key:ab/{S}@minio:9000",
    f"https://{S}{S}@git.example.com/repo",
    f"app:{S}@tcp(db:3306)/orders",
    f"jdbc:mysql://db/x?user=app&password={S}&ssl=true",
    f"jdbc:oracle:thin:scott/{S}@db:1521",
    f"Server=db;User Id=sa;Pwd={S};",
    f"AccountName=a;AccountKey={S}==;",
    f"GET /b/o?X-Amz-Credential={S}%2F2026&X-Amz-Signature={S}&X-Amz-Security-Token={S}",
    f"https://a.blob.example.com/c?sv=2024&sig={S}%3D",
    f"https://hooks.slack.com/services/T000/B000/{S}",
    f'{{"auths":{{"r.example.com":{{"auth":"{S}"}}}}}}',
    f"app --password {S} --verbose",
    f"app --db-password={S}",
    f"user: app pass: {S} host: db",
    f"redis-server --requirepass {S}",
    f"redis-cli -h cache -a {S} ping",
    f"mysqladmin ping -uroot -p{S}",
    f"curl -s -u admin:{S} http://api",
    f"docker login -u me -p {S}",
    f"mc alias set local http://minio:9000 admin {S}",
    f"CREATE USER app IDENTIFIED BY '{S}'",
    f"-----BEGIN RSA PRIVATE KEY-----\n{S}\n-----END RSA PRIVATE KEY-----",
    f"-----BEGIN PRIVATE KEY-----\\n{S}",
    S * 4,
    f"got eyJhbGciOiJSUzI1NiJ9.{S}.{S} from the client",
    f"pushed with ghp_{S}{S}",
    f"Incorrect API key provided: sk-proj-{S}{S}",
    f"the root password is {S}.",
    f"Password for user admin was reset to '{S}'",
    f"login failed for admin with password {S}",
    f"using API key {S} for the registry",
    f"관리자 비밀번호는 {S} 입니다",
    f"password:\n  {S}",
    f"비번 {S}",
    f"비밀번호\uff1a{S}",
    f"パスワード: {S}",
    f"密码\uff1a{S}",
    f"tried admin / pw: {S}",
    f"DB_PASSWORD_PROD={S}",
    f"STRIPE_KEY={S} JWT_SALT={S} DB_PW={S}",
    f"Ocp-Apim-Subscription-Key: {S}",
    f"body=user%3Dbob%26password%3D{S}",
    f"[('user', 'bob'), ('password', '{S}')]",
    f"\x1b[36mpassword\x1b[0m={S}",
    f"**Password:** {S}",
    f"- **Token**: `{S}`",
    f"| user | password |\n|---|---|\n| admin | {S} |\n| app | `{S}` |\n",
    f"mongosh -u root -p {S}",
    f"etcdctl --user root:{S} endpoint health",
    f"ldapsearch -D cn=admin -w {S}",
    f"POST /bot123456789:AA{S}{S}/sendMessage",
    f"rejected SG.{S}abcdef.{S}{S}{S}",
    f"인증에ghp_{S}{S}를 사용",
]

DIAGNOSTIC = [
    "Access denied for user 'ts'@'172.20.1.5' (using password: YES)",
    'secret "db-creds" not found',
    'MountVolume.SetUp failed for volume "tls" : secret "minio-tls" not found',
    "couldn't find key password in Secret shop/db-creds",
    "references non-existent secret key: password",
    'FATAL: password authentication failed for user "app"',
    "failed to fetch anonymous token: unexpected status: 401 Unauthorized",
    'failed to fetch oauth token: Post "https://auth.example.com/token": EOF',
    'failed to get secret: secrets "x" is forbidden',
    "invalid token: expired",
    "the probe cannot pass: port 50051 answers; tests pass: 12 and second pass: done",
    "invalid password: must be at least 8 characters",
    "invalid bearer token, service account token has expired",
    'Unable to retrieve pull secret" secret="shop/registry-login"',
    "pull access denied, repository does not exist or may require authorization: server message",
    "docker-pullable://registry.example.com:5000/app@sha256:" + "ab12" * 16,
    "docker://app:1.2@sha256:" + "ab12" * 16,
    "ab12" * 16,
    "http://minio-2:9000/bucket/user@example.com",
    "pod task-sk-scheduler-7d4c9f8b54-x2k7q-worker on disk-pool-node-0123456789abcdef",
    "DeploymentID: 5de96127-0e4f-45af-9aa5-7fc1cacd4987",
    "secretName: minio-tls, MINIO_ROOT_PASSWORD_FILE=/run/secrets/root",
    "PWD=/home/app max_tokens=512 bypass=on compass: north",
    "password=${DB_PASSWORD} automountServiceAccountToken: false",
    "The request signature we calculated does not match the signature you provided",
    "SORT_KEY=created_at TOPOLOGY_KEY=kubernetes.io/hostname SSH_KEY=/etc/ssh/id_ed25519",
    "| Secret | Password file |\n|---|---|\n| db-creds | /run/secrets/db |",
    "mysql --port 3306 -P3306",
    "taint key=node.kubernetes.io/unreachable",
    "kubectl create secret generic db --from-file ./creds",
    "the password is incorrect, and the password was changed 2027-01-02T10:00:00Z",
    "cannot read password /run/secrets/db2/root",
    "wrong password attempts=3 client=10.0.0.17",
    "Failed password for invalid user admin01 from 10.0.0.17 port 50022 ssh2",
    "cannot mount token kube-api-access-x7k2p",
    "token ServiceAccountV2: not found",
]


@pytest.mark.parametrize("line", LEAKS)
def test_a_secret_is_removed(line):
    clean = redact(line)
    assert S not in clean
    assert MASK in clean
    assert redact(clean) == clean


@pytest.mark.parametrize("line", DIAGNOSTIC)
def test_what_explains_a_fault_is_kept(line):
    assert redact(line) == line


@pytest.mark.parametrize(
    ("line", "clean"),
    [
        ("dial postgres://app:x1@db:5432: refused", "dial postgres://app:#@db:5432: refused"),
        ("?user=a&password=x1&ssl=true", "?user=a&password=#&ssl=true"),
        ("password: swordfish user: app", "password: # user: app"),
        ("connect(password=x1) failed", "connect(password=#) failed"),
        ("open token: /var/run/x password=x1", "open token: # password=#"),
    ],
)
def test_the_rest_of_the_line_is_kept(line, clean):
    assert redact(line) == clean.replace("#", MASK)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(max_size=30), st.sampled_from(LEAKS[:4] + LEAKS[30:34]), st.text(max_size=30))
def test_text_around_a_secret_does_not_hide_it(before, line, after):
    assert S not in redact(f"{before} {line} {after}")
