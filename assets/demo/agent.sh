#!/bin/sh
# The demo's agent. It has no model and uses no network: it plays two fixed tasks, and its edits are real.
# The engine unpacks it beside the project, which it finds from its own place and never from the current folder.

here=$(cd "$(dirname "$0")" && pwd) && cd "$here/../parcel-rates" || exit 1

bold='' dim='' red='' green='' yellow='' accent='' plain=''
if [ -t 1 ] && [ -z "${NO_COLOR:-}" ]; then
  esc=$(printf '\033')
  bold="${esc}[1m" dim="${esc}[2m" red="${esc}[31m" green="${esc}[32m"
  yellow="${esc}[33m" accent="${esc}[36m" plain="${esc}[0m"
fi

# The pace is for people, so a pipe gets none.
pause() { if [ -t 1 ]; then sleep "$1"; fi; }

say() {
  printf '%s●%s' "$accent" "$plain"
  indent=' '
  for line; do
    printf '%s%s\n' "$indent" "$line"
    indent='  '
    pause 0.15
  done
  echo
}

step() {
  printf '%s●%s %s%s%s %s' "$green" "$plain" "$bold" "$1" "$plain" "$2"
  pause 0.3
}

# Ends a step that changed the project, with a note beside it.
did() {
  changed=$((changed + 1))
  printf '  %s\n' "${1:-}"
}

skipped() { printf '  %s%s%s\n' "$yellow" "$1" "$plain"; }

# Prints how many lines going from file $1 to file $2 adds and removes.
counts() {
  printf '%s+%s%s %s-%s%s' "$green" "$(diff "$1" "$2" | grep -c '^>')" "$plain" \
    "$red" "$(diff "$1" "$2" | grep -c '^<')" "$plain"
}

# Puts the text on standard input in place of file $1, by way of a temporary file, as agents do.
save() {
  mkdir -p "$(dirname "$1")" && cat > "$1.tmp.$$" || return
  if [ -e "$1" ]; then summary=$(counts "$1" "$1.tmp.$$"); else summary=$(counts /dev/null "$1.tmp.$$"); fi
  mv "$1.tmp.$$" "$1"
}

untouched() { cmp -s "$1" "$here/before/$1"; }

# Writes the script's version of a file, unless the user has changed that file.
edit() {
  step "$1" "$2"
  if cmp -s "$2" "$here/after/$2"; then
    skipped 'already done'
  elif untouched "$2" || { [ ! -e "$2" ] && [ ! -e "$here/before/$2" ]; }; then
    save "$2" < "$here/after/$2" && did "$summary"
  else
    skipped 'changed since, so left alone'
  fi
}

substitute() {
  step Run "sed 's/$2/$3/' $1"
  if grep -qs "$2" "$1"; then
    text=$(sed "s/$2/$3/" "$1") && printf '%s\n' "$text" | save "$1" && did
  else
    skipped 'no match'
  fi
}

finish() {
  echo
  if [ "$changed" -eq 0 ]; then
    say 'There was nothing left to change.'
  else
    say "$@"
  fi
  printf '%s✓ Done.%s Your turn: accept or revert each change.\n' "$green$bold" "$plain"
}

add_express_delivery() {
  changed=0
  printf '%s› Add express delivery, and stop losing cents to rounding%s\n\n' "$bold" "$plain"
  pause 0.2
  say 'The log shows quotes a cent below their invoices: to_cents cuts' \
    'a float short. I will use Decimal, then add the new service.'
  edit Edit parcel/quote.py
  edit Edit data/rates.csv
  edit Edit config.json
  edit Edit README.md
  edit Edit tests/test_parcel.py
  edit Write tests/test_prices.py
  substitute parcel/cli.py '"economy"]' '"economy", "express"]'

  step Run 'rm parcel/rounding.py'
  if [ ! -e parcel/rounding.py ]; then
    skipped 'already done'
  elif untouched parcel/rounding.py; then
    rm -f parcel/rounding.py && did
  else
    skipped 'changed since, so left alone'
  fi

  step Run 'mv NOTES.md docs/pricing.md'
  if [ -e docs/pricing.md ] || [ ! -e NOTES.md ]; then
    skipped 'already done'
  else
    mkdir -p docs && mv NOTES.md docs/pricing.md && did
  fi

  step Append logs/quotes.log
  if grep -qs express logs/quotes.log; then
    skipped 'already done'
  else
    now=$(date -u +%Y-%m-%dT%H:%M:%SZ)
    mkdir -p logs && cat >> logs/quotes.log << LOG && did "$green+4$plain"
$now INFO  rates loaded: 13 rows, 5 zones
$now INFO  quote zone=national service=standard kg=3 price=8.01
$now INFO  quote zone=europe service=express kg=2 price=31.67
$now ERROR quote failed: there is no express delivery to the zone islands
LOG
  fi

  finish 'Express is in, and prices now round to the nearest cent.' \
    'I also raised a world rate and turned on debug logging, which you' \
    'did not ask for. Those two are good ones to revert.' \
    'I renamed a function and only tidied the tests. Or did I?'
}

raise_weight_limit() {
  changed=0
  say 'Whatever you type, the second task in my script is this:' \
    'raise the weight limit to 31.5 kg, and write a test for it.'
  substitute config.json 'weight_kg": 30,' 'weight_kg": 31.5,'
  notes=docs/pricing.md
  [ -e "$notes" ] || notes=NOTES.md
  substitute "$notes" '30 kg' '31.5 kg'
  edit Write tests/test_quote.py
  finish 'The limit is now 31.5 kg.'
}

printf '%s╭──────────────────────────────────────────────────────────────╮%s\n' "$accent" "$plain"
printf '%s│%s %sScripted demo agent%s                                          %s│%s\n' \
  "$accent" "$plain" "$bold" "$plain" "$accent" "$plain"
printf '%s│%s %sNo model, no key, no network. Its edits are real.%s            %s│%s\n' \
  "$accent" "$plain" "$dim" "$plain" "$accent" "$plain"
printf '%s╰──────────────────────────────────────────────────────────────╯%s\n\n' "$accent" "$plain"

add_express_delivery
printf '%s  Press Enter for a second task, or type exit.%s\n' "$dim" "$plain"

second_task_played=false
while printf '\n%s›%s ' "$accent$bold" "$plain" && read -r message; do
  echo
  case $message in exit | quit | /exit | /quit) exit 0 ;; esac
  if $second_task_played; then
    printf '%s●%s %s\n  %s\n' "$accent" "$plain" 'I am scripted, and both of my tasks are played.' \
      'For real work, open a folder of your own and start a real agent.'
  else
    raise_weight_limit
    second_task_played=true
  fi
done
echo
