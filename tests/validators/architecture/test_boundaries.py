import pytest

from bot.config.settings import Architecture, Boundary, Settings
from bot.validators.architecture import check
from bot.validators.source import SourceFile

PYTHON, SCRIPT = "src/shop/domain/order.py", "src/domain/order.ts"
JAVA, CSHARP, GO = "src/main/java/com/shop/domain/Order.java", "src/Domain/Order.cs", "internal/domain/order.go"


def crossings(path, source, deny, allow=(), paths=("[dD]omain/",)):
    boundary = Boundary(paths=paths, deny=(deny,), allow=allow, reason="The domain stands alone.")
    return list(check(SourceFile(path, source.encode()), Settings(architecture=Architecture(boundaries=(boundary,)))))


@pytest.mark.parametrize(
    "path, deny, fault, twin",
    [
        (PYTHON, "sqlalchemy", "import os, sqlalchemy.orm as orm", "import sqlalchemy_utils"),
        (PYTHON, "shop.db", "from shop import db", "from shop import dbx"),
        (PYTHON, "shop.db", "def f():\n    from shop.db import *", "# from shop.db import *"),
        (PYTHON, "shop.db", "from ..db.session import open", "from .db import open"),
        (PYTHON, "shop.db", "from .. import db", "text = 'import shop.db'"),
        (PYTHON, "shop.db", "importlib.import_module('shop.db')", "importlib.import_module('shop.domain')"),
        (PYTHON, "requests", "import requests", "from .requests import Request"),
        (PYTHON, "src/shop/db/**", "import shop.db.session", "import django.db"),
        (SCRIPT, "src/db", "import { a } from '../db/client';", "import { a } from './db/client';"),
        (SCRIPT, "src/db/", "export * from '@/db';", "export const from = '@/db';"),
        (SCRIPT, "db", "import '../db/client.js';", "import '../dbx';"),
        (SCRIPT, "fs", "const fs = require('node:fs');", "const fs = require('fs-extra');"),
        (SCRIPT, "@prisma/client", "await import('@prisma/client');", "await import('@prisma/engines');"),
        (SCRIPT, "@aws-sdk/*", "import type { S3 } from '@aws-sdk/s3';", "// import '@aws-sdk/s3';"),
        ("src/domain/A.vue", "axios", "<script>\nimport a from 'axios'\n</script>", "<p>import a from 'axios'</p>"),
        (JAVA, "com.shop.db", "import static com.shop.db.Sql.run;", "import com.shop.dbx.Sql;"),
        (JAVA, "javax.persistence.*", "import javax.persistence.*;", "import javax.inject.*;"),
        (JAVA, "src/main/java/com/shop/db", "import com.shop.db.Sql;", "import org.other.db.Sql;"),
        (CSHARP, "Shop.Data", "global using Db = Shop.Data.Context;", "using Shop.DataTypes;"),
        (CSHARP, "src/Data", "namespace A { using Shop.Data; }", "using System.Data;"),
        ("src/Domain/A.razor", "Shop.Data", "@using Shop.Data\n<p/>", "<p>using Shop.Data;</p>"),
        (GO, "database/sql", 'package a\nimport (\n"fmt"\ns "database/sql"\n)', 'package a\nimport "fmt"'),
        (GO, "internal/db", 'package a\nimport "acme.io/shop/internal/db"', 'package a\nimport "acme.io/other/db"'),
    ],
)
def test_a_denied_import_is_an_error_and_its_twin_is_not(path, deny, fault, twin):
    assert [(each.rule, each.severity) for each in crossings(path, fault, deny)] == [("architecture/boundary", "error")]
    assert crossings(path, twin, deny) == []


def test_the_finding_has_the_line_and_the_teams_reason():
    [finding] = crossings(PYTHON, "import os\nimport shop.db\n", "shop.db")
    assert finding.line == 2
    assert finding.message == "`shop.db` is imported where `shop.db` is out of bounds. The domain stands alone."


def test_exceptions_and_other_files_are_free():
    assert crossings(PYTHON, "from shop.db import types", "shop.db", allow=("shop.db.types",)) == []
    assert crossings("src/shop/web/views.py", "import shop.db", "shop.db") == []


def test_a_folder_around_the_file_does_not_deny_libraries():
    assert crossings(PYTHON, "import os", "src/shop/") == []
