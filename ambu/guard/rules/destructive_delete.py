"""Commands that destroy what no snapshot holds. Plain file deletes are judged by their paths."""

RULES = """
git reset --hard
git clean -f|--force|*requireForce* !-n
git checkout|switch -f|--force|--discard-changes
git checkout|restore ... .|*/|[*]|src !--staged !-S !--ours !--theirs !-p
git restore ... .|./|:/ --worktree|-W
git rm ... .|./|[*] !--cached !-n
git stash drop|clear
git branch -D
git branch -d|--delete -f|--force
git reflog expire|delete
git gc --prune=now|--prune=all
git prune !-n
git update-ref -d
git filter-branch|filter-repo !--analyze
git worktree remove -f|--force
git-filter-repo|bfg
hg purge|strip
hg update -C|--clean
hg revert -a|--all
svn revert -R
gh|glab repo|release|issue|secret|gist delete
gh api +DELETE|-XDELETE

dropdb|dropuser|pg_dropcluster|pg_resetwal
pg_restore -c|--clean !-l
mysqladmin ... drop
redis-cli|valkey-cli|keydb-cli ... flushall|flushdb
mongorestore --drop
rails|rake ... db:drop*|db:reset|db:purge*|db:truncate_all|db:schema:load|db:migrate:reset|db:seed:replant
python manage.py|*/manage.py flush|reset_db|reset_schema
python manage.py|*/manage.py migrate * zero
django-admin|manage.py flush|reset_db
php artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe
php *console doctrine:*:drop
mix ecto.drop|ecto.reset
prisma migrate reset
prisma db push --force-reset|--accept-data-loss
sequelize|sequelize-cli db:drop|db:migrate:undo:all
typeorm* schema:drop
knex migrate:rollback --all
alembic downgrade base
flask db downgrade base
flyway clean
liquibase dropAll|drop-all
dotnet ef database drop
diesel|sqlx database|db drop|reset
dbmate|migrate drop
goose ... reset
supabase db reset
kafka-topics* --delete
rabbitmqctl reset|force_reset|purge_queue|delete_*
etcdctl del --prefix
influx|turso|pscale|neonctl|atlas * delete|destroy
bq rm

docker|podman compose down|rm -v|--volumes
docker-compose|podman-compose down|rm -v|--volumes
docker|podman volume rm|remove|prune
docker|podman system prune -a|--all|--volumes
podman system reset
docker|podman rm -v|--volumes
docker stack|service rm
kubectl|oc|k delete !pod !pods !po !pod/* !job !job/*
kubectl|oc|k delete --all|-A
helm uninstall|delete|del
helmfile|terraform|tofu|terragrunt|pulumi|cdk|cdktf|vagrant|kamal destroy
terraform|tofu|terragrunt apply -destroy
terragrunt run-all|run destroy
terraform|tofu state|workspace rm|delete
pulumi stack rm
serverless|sls|sst|sam|amplify|eksctl|kops|minikube|vercel|wrangler|cf remove|rm|delete|delete-*
eb terminate
zappa undeploy
azd|railway down
aws * delete|delete-*|terminate-*|batch-delete-*|purge-*|deregister-*|schedule-key-deletion !*localhost*
aws s3 rm|rb !*localhost*
aws s3 sync * s3://* --delete
gsutil|s3cmd|mc rm|rb|del
gcloud|az|doctl|hcloud|linode-cli|scw|oci|ibmcloud|openstack|argocd|flux|fly|flyctl|wrangler|supabase
    |nomad ... delete|destroy|rm|delete-batch|purge|terminate !list !show !describe
heroku *:destroy|destroy|pg:reset
firebase|netlify|ntl *:delete|database:remove
rclone delete|purge|deletefile
vault|bao kv delete|destroy
npm unpublish
restic|borg forget|prune|delete
virsh undefine|vol-delete

mkfs*|mke2fs|wipefs|blkdiscard|lvremove|vgremove|pvremove
fdisk|sfdisk|sgdisk|parted * !-l !--list !print
zfs|zpool destroy
btrfs subvolume delete
diskutil erase*|zeroDisk|secureErase
cryptsetup luksFormat|erase
tmutil delete*
crontab -r
"""
