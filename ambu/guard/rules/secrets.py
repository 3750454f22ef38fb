"""Commands that print or hand over stored credentials. Secret files and variables are judged elsewhere."""

RULES = """
gh|glab auth token|git-credential
gh|glab auth status -t|--show-token
gh config get oauth_token
gh secret set
glab variable get|export
git credential fill
git credential-* get
git-credential-*|docker-credential-* get|list
git-crypt export-key
npm token create|list
npm|pnpm|yarn config get *token*|*password*|*_auth*
aws configure export-credentials
aws configure get *secret*|*token*|*access_key*
aws secretsmanager *get-secret-value
aws ssm get-parameter* --with-decryption
aws sts get-session-token|assume-role*|get-federation-token
aws * get-login*|get-authorization-token|get-token|create-access-key|decrypt|generate-db-auth-token
aws-vault export
gcloud auth ... print-*-token
gcloud secrets versions access
gcloud iam service-accounts keys create
gcloud kms decrypt
az account get-access-token
az keyvault secret|key show|download
az ... keys|credential|appsettings list|show
az ... show-connection-string|list-keys|list-publishing-*|create-for-rbac
az acr login --expose-token
kubectl|oc|k get secret|secrets|secret/* -o|--output|--template !name !wide
kubectl|oc config view --raw|--flatten
kubectl create token
kubectl view-secret
oc whoami -t|--show-token
vault|bao read|unwrap
vault|bao kv get
vault|bao print|token token|create|lookup
op read|inject
op item|document get
bw get|export|list|unlock
bws secret get|list
lpass show|export
pass|gopass * !ls !list !init !find !search !git !help !version
keepassxc-cli show|export
secret-tool lookup|search
keyring get
security find-*-password|dump-keychain|export
sops -d|--decrypt
sops decrypt|exec-env
age|rage -d|--decrypt
gpg|gpg2 -d|--decrypt|--export-secret-*
ansible-vault view|decrypt|edit
ejson|dotenvx|eyaml decrypt|get
dotenv list|get
helm secrets view|dec|decrypt
doppler secrets !set !--only-names
infisical secrets|export
chamber read|export|env
berglas access
heroku config|config:get|auth:token|pg:credentials*|redis:credentials|authorizations:create
fly|flyctl auth token
fly|flyctl tokens create
vercel env pull
netlify|ntl env:get|env:list
railway variables
firebase functions:secrets:access|functions:config:get|login:ci
doctl auth token
pulumi --show-secrets
terraform|tofu state pull
terraform|tofu output *password*|*secret*|*token*|*_key
rails credentials:show|credentials:edit|credentials:fetch|secrets:show
dotnet user-secrets list
rclone config show|dump
nmcli -s|--show-secrets
ps e|eww|auxe|auxeww|axe
jq -n +env|$ENV
awk|gawk +*ENVIRON*key*|*ENVIRON*token*|*ENVIRON*secret*|*ENVIRON*password*
docker inspect +*.Env*
"""
