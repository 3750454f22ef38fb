"""Commands that change the machine or the user's settings. Plain file writes are judged by their paths."""

RULES = """
apt|apt-get|aptitude|dnf|yum|microdnf|zypper|apk|snap|flatpak|port|pkg|choco|winget|scoop
    install|reinstall|remove|purge|uninstall|upgrade|*-upgrade|autoremove|add|del|erase|groupinstall
    |build-dep|refresh !-s !--simulate
dnf|yum|zypper update
brew install|reinstall|uninstall|remove|upgrade|link|unlink|untap|pin|cleanup|bundle !check
brew tap *
brew services start|stop|restart
pacman|yay|paru -S|-R|-U !-Ss !-Si
dpkg|rpm -i|-U|-r|-P|-e|--install|--remove|--purge|--configure|--add-architecture !-q
add-apt-repository|dpkg-reconfigure|emerge|softwareupdate !-l !--list
apt-key|apt-mark add|adv|del|hold|unhold
nix-env -i|-e|--install|--uninstall
nix profile install|add|remove|upgrade
npm|pnpm|bun|deno install|i|add|uninstall|remove|rm|un|update|up|upgrade|link -g|--global|--location=global
npm link $
yarn global add|remove|upgrade
pnpm setup
pnpm env use
corepack enable|disable
corepack prepare|install --activate|-g|--global
pip install|uninstall --user|--break-system-packages
uv pip install|uninstall --system
uv tool install|uninstall|upgrade|update-shell
uv python pin --global
uv|poetry|rustup|pdm|mise self update|add|uninstall|remove
pipx install|uninstall*|upgrade*|reinstall*|inject|ensurepath
cargo install|uninstall|binstall !--root !--list
go install *@*
gem install|uninstall|update !--install-dir !-i
composer global require|remove|update
dotnet tool install|update|uninstall -g|--global
gh extension install|remove
gcloud components install|update
code|cursor --install-extension|--uninstall-extension

git lfs install !--local
git maintenance start|register
npm|pnpm|yarn config set|delete|rm|unset|edit !--location=project
npm set|login|adduser|logout
pip config set|unset|edit !--site
poetry|pdm config * * !--local !-l
poetry|pdm config --unset !--local !-l
conda|mamba|micromamba config --set|--add|--append|--prepend|--remove|--remove-key !--env
conda|mamba|micromamba init
bundle config --global
bundle config set|unset !--local
composer config -g|--global !-l !--list
gem sources -a|-r|--add|--remove
go env -w|-u
dotnet nuget add|remove source
flutter config --enable-*|--no-*|--android-sdk
rustup default *
rustup update|install|uninstall|set
rustup toolchain install|uninstall|remove
pyenv|rbenv|nodenv|goenv|jenv|asdf global *
asdf set -u|--home
mise use -g|--global
mise settings set
nvm alias * *
fnm|sdk default *
volta|sdk install
gh|glab config|alias set|delete|import
gh|glab auth login|logout|setup-git|switch|refresh
gcloud config set|unset
gcloud config configurations create|activate|delete
gcloud auth login|revoke|activate-service-account|configure-docker
gcloud ... get-credentials
aws configure $
aws configure set|import|sso
aws eks update-kubeconfig
az account|config set|unset
az aks get-credentials
az|docker|podman|cargo login|logout
docker context use|create|rm
kubectl|oc|k config use-context|use|set*|unset|delete-*|rename-context
kubectx|kubens * !-c
opencode auth|upgrade|uninstall !list !ls

systemctl start|stop|restart|reload|enable|disable|mask|unmask|edit|daemon-reload|set-*|reboot|poweroff
service|rc-service * start|stop|restart|reload
launchctl load|unload|bootstrap|bootout|enable|disable|setenv|unsetenv|start|stop|kickstart|remove
update-rc.d|rc-update|chkconfig|a2en*|a2dis*|phpenmod
crontab !-l
sysctl -w|-p|--write|--system|--load
sysctl *=*
timedatectl|hostnamectl|localectl|loginctl set-*|enable-linger
hostname|modprobe|rmmod|insmod|setenforce|setsebool|setcap|swapon|swapoff|umount *
mount * !-l
update-alternatives|alternatives --set|--install|--config|--remove*|--auto
update-ca-certificates|update-ca-trust|update-grub|update-locale|update-initramfs|locale-gen|visudo
update-java-alternatives -s|--set
ldconfig !-p
mkcert -install|-uninstall
chsh|chfn|passwd|chpasswd|useradd|usermod|userdel|adduser|deluser|groupadd|groupmod|groupdel|addgroup|gpasswd
reboot|shutdown|poweroff|halt
ufw allow|deny|enable|disable|delete|reset|default|limit|reject
iptables|ip6tables -A|-I|-D|-F|-P|-X
nft add|delete|flush
firewall-cmd --add-*|--remove-*|--reload|--set-*
ip addr|address|route|link add|del|set|replace
nmcli * modify|add|delete
defaults write|delete|import
gsettings|dconf set|reset|write|load
xdg-settings|xdg-mime set|default
scutil --set
networksetup|systemsetup -set*
pmset -a|-b|-c
spctl --master-disable|--add
csrutil disable|enable
xcode-select -s|--switch|--install|--reset
security add-*|delete-*|import
ssh-keygen -R
ssh-keygen -t !-f
plutil -replace|-insert|-remove +*/Library/*
ssh-copy-id
direnv allow
setx
set -U
fish_add_path
"""
