#!/bin/sh
# A scripted agent. It logs each run that would be paid for, and writes down every wish that its prompt holds.
prompt=$(cat)
item=$(echo "$prompt" | sed -n 's/^# \(BL-[0-9]*\):.*/\1/p' | head -n 1)
echo "paid $1 $item $SOAK_CAP" >> "$SOAK_LOG"

if [ "$1" = review ]; then
  echo '{"approved": true}'
  exit
fi

set -e
echo "begun by $$ under $SOAK_CAP" >> "done/$item"
sleep 0.3
for wish in $(echo "$prompt" | grep -o 'wish-[0-9]*'); do echo "$wish" >> "done/$item"; done
echo finished >> "done/$item"
echo "Did $item."
