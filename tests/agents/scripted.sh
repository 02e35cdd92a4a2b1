# A scripted coding agent. It knows only the protocol: a prompt on standard input, and the MORPH_ variables.
#
# `script/` holds shell commands for its own name, a task id or a role, one for each call; the last is repeated.
# Whatever the script leaves out, it does well: `$WORK` writes a file for each task.

HERE=$1
WORK=write_a_file_for_each_task

write_a_file_for_each_task() {
    [ -d src ] || mkdir src
    for task in $(IFS=,; echo $MORPH_TASKS); do echo "value = 1" > "src/$task.py"; done
}

# Prints the first number for which no file has this prefix, and makes that file. Agents at work side by side get
# different numbers.
next_number() {
    number=1
    set -C
    until { true > "$1$number"; } 2> /dev/null; do number=$((number + 1)); done
    echo $number
}

key=$MORPH_ROLE
if [ "$MORPH_ROLE" = implementer ]; then
    [ -e "$HERE/script/$MORPH_TASKS.1" ] && key=$MORPH_TASKS
    [ -n "$2" ] && [ -e "$HERE/script/$2.1" ] && key=$2
fi

{ echo "$MORPH_ROLE"; echo "$MORPH_TASKS"; cat; } >> "$HERE/calls/$(next_number "$HERE/calls/")"

step=$(next_number "$HERE/counts/$key.")
until [ -e "$HERE/script/$key.$step" ] || [ "$step" = 0 ]; do step=$((step - 1)); done
. "$HERE/script/$key.$step"
