"""The risky actions that need the user's approval."""

CAPABILITIES = {
    "git_push": "push to a remote",
    "deploy": "deploy or publish",
    "secrets": "read secrets",
    "global_config": "change anything outside the workspace",
    "destructive_delete": "delete what cannot be brought back",
}
