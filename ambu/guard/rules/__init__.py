"""The command rules: one table for each capability, one rule a line.

    npm|pnpm publish        the program, then its leading subcommands; `|` separates alternatives
    aws * delete-*          `*` is a wildcard within one word
    az ... delete           `...` stands for any number of words
    docker build --push     an option that must be there, anywhere (`-f` is also found in `-rf`)
    gh api +DELETE          a word that must be there, anywhere
    git clean !-n           an option or a word that must not be there
    heroku config $         no further operand may follow

An indented line goes on from the one before. Options before a subcommand are passed over, with their values.
Case matters only in options.
"""
