"""The commands. A module is imported only when one of its own is given, so help comes at once."""

# For each module, its commands with their summaries. Its `register` adds their options.
COMMANDS = {
    "mine": {
        "mine": "Find clone families and named clusters in files, or in a project.",
        "small-talk": "Mark clusters as small talk, or take the mark off.",
    },
    "importing": {
        "import": "Add files to a project, which is created if need be.",
    },
    "models": {
        "train": "Train and test a new model version on the project's labels.",
        "predict": "Write the best type of each row of a file.",
        "models": "List the project's model versions, with their scores on held-out labels.",
        "promote": "Put a version into production.",
        "rollback": "Return production to the version that the present one replaced.",
    },
    "metric": {
        "metric": "Show a version's NLU metric by type, and what to do about the weak ones.",
        "compare": "Compare two versions by type, with the utterances whose answer changed.",
    },
    "labelling": {
        "guide": "Draft, publish and save the labelling guide.",
        "batch": "Hand utterances to labellers, and settle their answers.",
    },
    "discovery": {
        "new-intents": "Show what the model does not cover in new traffic, and which types moved.",
        "adopt": "Make a type of groups that new-intents found, or add them to one.",
    },
    "export": {
        "export": "Write each utterance or call with its types, or a bot's examples.",
    },
    "archives": {
        "archive": "Write a project, with its rules, labels, history and models, as one file.",
        "restore": "Make a new project from an archive.",
    },
    "trees": {
        "trees": "Print a version's trees as text, JSON, SVG or ordered regular expressions.",
        "interpret": "Give a sentence's frame: what to display, and constraints with their roles.",
        "metarules": "Print, as JSON, when the matchers trained from now on give NO ANSWER.",
    },
    "projects": {
        "projects": "List the team's projects.",
        "delete": "Erase a project and everything in it, for good.",
    },
    "erasure": {
        "erase": "Erase people's conversations and all that was made from them, for good.",
        "erasures": "List past erasures, and the model versions that still hold some of each.",
        "delete-model": "Erase a model version and its tests, for good.",
    },
    "rules": {
        "rules": "Read, try and replace a project's rules and grammars.",
    },
    "team": {
        "team": "Manage a team's members, and read its audit log.",
    },
    "credentials": {
        "token": "Make, list and revoke tokens for the REST API.",
        "user": "As the operator, make users of the workbench.",
    },
    "operate": {
        "up": "Run the local stack until Ctrl-C, and print a link to the workbench.",
        "serve": "Run one role of a deployment, or the gateway and services together.",
        "migrate": "Bring a deployment's database up to date.",
    },
}
