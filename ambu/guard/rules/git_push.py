"""Commands that change what a remote repository holds."""

RULES = """
git|hub push|send-pack|http-push !-n
git subtree|lfs|subrepo|annex|ftp push
git svn dcommit
git p4 submit
git review|publish
git flow * publish
git-push|git-send-pack|git-http-push|git-receive-pack|ggpush|gh-pages
git submodule foreach ... push
gh pr merge|update-branch
gh repo create --push
gh repo sync *
gh pr close -d|--delete-branch
gh api *git/refs*|*/merge|*/merges|*/contents/* -X|--method|-f|-F|--field|--raw-field|--input !GET !-XGET
glab mr merge|accept|rebase
glab mr create --push|--fill
hub pull-request -p|--push
tea pr|pulls merge
az repos pr update +completed
hg|sl|bzr|brz|darcs|fossil|pijul|dolt push
jj git push
svn commit|ci|import
p4 submit
repo upload
arc land
gt submit|ss|merge
gt stack|branch submit
ghstack|spr land|submit|diff|update|merge
git-town ship|sync|propose
git town ship|sync|propose
"""
