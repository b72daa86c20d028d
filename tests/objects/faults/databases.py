from tests.objects.faults import fault, harmless

LINK = "com.mysql.cj.exceptions.CJCommunicationsException: Communications link failure"
DENIED = "Access denied for user 'shop'@'10.1.0.3' (using password: YES)"
READ_ONLY = "ERROR The MySQL server is running with the --read-only option so it cannot execute"
FULL = "FATAL: sorry, too many clients already"


def hide_address(shop):
    shop.container("orders")["env"] = []
    shop.container("orders")["envFrom"] = [{"secretRef": {"name": "login"}}]
    shop.add("secrets", "login", data={"MYSQL_HOST": "", "MYSQL_PORT": ""})


@fault(
    "database_wrong_credentials",
    "orders",
    client=["orders", f"java.sql.SQLException: {DENIED}"],
    server=["db", f"[Note] {DENIED}"],
    postgres=["orders", 'FATAL: password authentication failed for user "shop"'],
)
def login_refused(shop, writer, line):
    shop.crash("orders")
    shop.log("orders", "Error: Cannot enqueue Query after fatal error.")
    shop.log(writer, line)


@harmless()
def stranger_fails_to_log_in(shop):
    shop.log("db", "[Note] " + DENIED.replace("10.1.0.3", "192.0.2.7"))


@fault("database_wrong_port", "orders")
def database_port(shop):
    shop.set_env("orders", DB_PORT="3307")
    shop.crash("orders")
    shop.log("orders", LINK)


@fault("database_unreachable_from_client", "orders")
def database_port_in_a_secret(shop):
    hide_address(shop)
    shop.crash("orders")
    shop.log("orders", LINK)
    shop.log("db", f"[Note] {DENIED}", age=7200)


@fault("service_selector_mismatch", "db")
def database_service_is_broken(shop):
    database_port_in_a_secret(shop)
    shop.service("db")["selector"] = {"app": "x"}


@harmless()
def client_raced_the_database_at_the_start(shop):
    shop.log("orders", LINK)


@fault("database_connection_exhaustion", "db", server=["db"], client=["orders"])
def no_free_connections(shop, writer):
    shop.crash("orders")
    shop.log(writer, FULL)


@fault("database_read_only", "db")
def writes_refused(shop):
    hide_address(shop)
    shop.app("wiki-db", 3306, protocol="mysql")
    shop.get("deployments", "wiki-db")["metadata"]["creationTimestamp"] = "2020-01-01T00:00:00Z"
    shop.log("orders", READ_ONLY)


@harmless()
def writes_were_refused_hours_ago(shop):
    shop.log("orders", READ_ONLY, age=7200)


@fault("outside_database_read_only", "cart")
def outside_writes_refused(shop):
    shop.set_env("cart", DB_HOST="mysql.example.com", DB_PORT="3306")
    shop.log("cart", READ_ONLY)


@fault("outside_database_exhausted", "cart")
def outside_connections_refused(shop):
    shop.log("cart", FULL)
