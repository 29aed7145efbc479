#!/bin/sh
# Stands between a machine and the remote: remote.sh upload-pack|receive-pack <repository>
# The remote's side gets a session of its own, so that it outlives a machine that is lost.
if [ -e "$SOAK_LOG.refuses" ]; then
  echo "met refuses" >> "$SOAK_LOG"
  exit 1
fi

echo "remote $1" >> "$SOAK_LOG"
if [ "$1" = receive-pack ] && [ -e "$SOAK_LOG.loses" ]; then
  setsid -w git "$@"
  echo "met loses" >> "$SOAK_LOG"
  exit 1
fi
exec setsid -w git "$@"
