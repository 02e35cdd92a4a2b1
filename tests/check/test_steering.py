import pytest

from bot.check.steering import how_it_steers


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("---\r\nkind: Deployment\r\napiVersion: apps/v1\r\n", "is a cluster manifest"),
        ('{"apiVersion":"v1","kind":"Pod"}', "is a cluster manifest"),
        ("{{- if .on }}\napiVersion: {{ .version }}\nkind: Job\n{{- end }}\n", "is a cluster manifest"),
        ("items:\n  - apiVersion: v1\n    kind: Secret\n", "is a cluster manifest"),
        ("Resources:\n  Logs:\n    Type: 'AWS::S3::Bucket'\n", "is infrastructure code"),
        ('{"$schema": "https://schema.management.azure.com/schemas/x.json#"}', "is infrastructure code"),
        ("- hosts: web\n  roles: [nginx]\n", "is infrastructure code"),
        ("services:\n  db:\n    image: postgres\n", "builds or runs a container"),
        ("openapi: 3.1.0\ninfo: {title: Shop}\n", "is a schema"),
        ("name: Rex\nkind: dog\n", None),
        ("apiVersion: 2\n# kind: Pod\n", None),
        ("help: Set apiVersion: and kind: first\n", None),
    ],
)
def test_a_file_is_known_by_its_keys(text, reason):
    assert how_it_steers("shop/web.yml", text) == reason


@pytest.mark.parametrize(
    ("path", "text", "steers"),
    [
        ("cloud/stack.ts", 'import { Bucket } from "aws-cdk-lib/aws-s3";', True),
        ("cloud/__main__.py", "import os\nimport pulumi_aws as aws\n", True),
        ("Stack.cs", "using Amazon.CDK;", True),
        ("upload.py", "import boto3\n# We do not import pulumi here.\n", False),
        ("client.ts", 'const pod = { apiVersion: "v1", kind: "Pod" };', False),
    ],
)
def test_a_program_is_known_by_what_it_imports(path, text, steers):
    assert bool(how_it_steers(path, text)) == steers
