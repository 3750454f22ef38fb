"""Commands that publish an artifact, or change something that runs elsewhere."""

RULES = """
npm|pnpm|yarn|bun|lerna|changeset|rush|deno|jsr publish|unpublish|deprecate
npm|pnpm dist-tag|owner|access add|rm|set|grant|revoke
yarn npm publish
twine|hatch|flit|poetry|pdm|uv|rye|maturin|anaconda|devpi|conan|cabal|stack|luarocks upload|publish
python setup.py ... upload|register
cargo publish|yank|release
gem|nuget|choco|oras|buf|butler|cog|cachix|vagrant push|yank !--local
dotnet nuget push|delete
pod trunk|repo push
dart|flutter pub publish
mix hex.publish|hex.retire
rebar3 hex publish
mvn|mvnw ... deploy|deploy:*|*:deploy|release:perform|jib:build
gradle|gradlew|sbt ... publish*|*:publish*|jib|uploadArchives|*deploy|bintrayUpload
    |closeAndRelease*|ci-release !*local* !*m2 !tasks
goreleaser !check !build !init !healthcheck !--snapshot !--skip-publish !--skip=publish
semantic-release|release-it|np !--noop !--print !--preview
jreleaser release|full-release
vsce|ovsx publish|unpublish
gh|glab release create|upload|edit
gh workflow run *deploy*|*release*|*publish*|cd.*
hf|huggingface-cli upload*
fastlane ... deliver|pilot|supply|beta|release|deploy*|upload*|testflight|appstore|production
eas|eas-cli submit|update|deploy
altool --upload-app
appcenter ... release|release-react
dput|mkdocs gh-deploy|*.changes
gh-pages
mike deploy --push|-p
snapcraft upload|release

docker|podman|buildah|nerdctl|crane|helm|docker-compose|podman-compose|apptainer push
docker|podman image|compose|manifest push
docker|podman|depot build|buildx|bake|compose --push|*push=true*|*type=registry*
docker buildx imagetools create
docker stack deploy
docker service create|update|scale|rollback
docker|docker-compose ... up|run|restart -H|--host|--context
skopeo copy|sync * docker://*
crane copy|cp|tag
ko apply|publish
pack build --publish

kubectl|oc|k apply|create|replace|patch|edit|scale|autoscale|set|expose|run|label|annotate|drain|cordon
    |uncordon|taint|new-app|start-build !--local !view-last-applied
kubectl|oc|k rollout restart|undo|pause|resume
kubectl argo rollouts promote|set|abort|undo
helm install|upgrade|rollback|cm-push
helmfile apply|sync
argocd app sync|create|set|rollback
flux reconcile|bootstrap|install|push|suspend|resume
skaffold run|apply
istioctl|linkerd install|upgrade
kn service create|update|apply
eksctl|kops create|upgrade|update|scale
nomad run
nomad job run|stop|revert|scale
terraform|tofu|terragrunt|cdktf apply|deploy
terragrunt run-all|run apply
pulumi up|update
ansible-playbook !--syntax-check !--check !-C !--list-*
ansible * -m|-a !ping !setup !debug !--check !localhost
salt ... state.apply|state.highstate
packer build
nixos-rebuild --target-host

aws * deploy|create-*|update-*|put-*|publish*|execute-change-set|run-instances|run-task|start-*|stop-*
    |reboot-*|modify-*|register-*|set-*|change-*|attach-*|send-command !*localhost* !logs !athena
aws s3 cp|sync|mv * s3://*
aws deploy push
gsutil|s3cmd cp|rsync|mv|put|sync * gs://*|s3://*
gcloud storage cp|rsync|mv * gs://*
gcloud ... deploy|create|update|update-traffic|set-traffic|replace|submit|resize
    |add-iam-policy-binding !list !describe !config !components
az ... deploy|up|create|update|config-zip|swap|upload|upload-batch|publish|restart|scale
    !list !show !extension
az acr build
az webapp|functionapp config ... set
azd up|provision
azcopy copy|sync * https://*
rclone copy|sync|move|copyto * *:*
doctl|hcloud|linode-cli|scw|oci|ibmcloud ... create|create-deployment|update|deploy
sam sync|publish
copilot svc|job|env deploy
func azure functionapp publish
amplify|cf|clasp|dokku|dokploy push|publish
zappa update|rollback
databricks bundle deploy

vercel|vc|now|surge $ !-v !-h
vercel|vc .|./*|dist|promote|rollback|redeploy|alias !ls !list
vercel|vc --prod !build !pull !ls !list
vercel env add
surge * !list !whoami !login !logout
fly|flyctl launch|scale !show !--no-deploy
fly|flyctl secrets set|unset|import
fly|flyctl machine|machines|apps run|update|restart
heroku container:push|container:release|releases:rollback|rollback|pipelines:promote|config:set|config:unset
    |ps:scale|ps:restart|restart|maintenance:on|builds:create|pg:push
netlify|ntl env:set
railway up|redeploy
render deploys create
wrangler pages|versions deploy|publish|upload
wrangler rollback
wrangler secret put
wrangler d1 migrations apply --remote
firebase hosting:channel:deploy|hosting:clone|appdistribution:distribute
supabase db push !--local
supabase secrets set
shopify theme push
git push heroku|dokku
curl -X|--request +https://*/deploy*|https://*/build_hooks/* +POST
lftp +*mirror?-R*|*put?*
forge script|create --broadcast
hardhat run *deploy* --network !localhost !hardhat
dbt run|build +prod|production
kamal setup|redeploy|rollback
cap|mina|dep|fab|envoy|pm2 ... deploy|deploy:* !deploy:check

# These subcommands mean the same in any tool, except the programs in PLAIN_WORDS.
* deploy|publish
* app|apps|function|functions|site|service|stack|project|worker deploy|publish
"""
