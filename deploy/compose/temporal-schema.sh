#!/bin/sh
# Creates Temporal's two databases, or brings their schemas up to date. It is safe to run again.
# temporal-sql-tool reads the server and the account from SQL_HOST, SQL_PORT, SQL_USER and SQL_PASSWORD.
set -eu

prepare() {
    tool="temporal-sql-tool --plugin postgres12 --database $1"
    $tool create-database
    $tool setup-schema --version 0.0
    $tool update-schema --schema-name "postgresql/v12/$2"
}

prepare temporal temporal
prepare temporal_visibility visibility
