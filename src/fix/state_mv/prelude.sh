state() { "$cli" state "$@" </dev/null; }

refuse() {
  printf '%s\n' "This is not the state that was planned: $1." \
    'Nothing was changed. If this script has not run already, check the folder and the' \
    'workspace, or plan again and write a new script.' >&2
  exit 1
}

# holds ADDRESS [ID]
holds() {
  [ -n "$(state list ${2+"-id=$2"} "$1" 2>/dev/null)" ] && return
  # -id finds only a string.
  case ${2-} in
    '' | *[!0-9]*) ;;
    *) state show -no-color "$1" 2>/dev/null | grep -q "^    id *= $2\$" && return ;;
  esac
  refuse "$1 does not hold the object that the plan found there"
}

vacant() {
  if printf '%s\n' "$addresses" | grep -Fqx -e "$1"; then
    refuse "$1 is taken"
  fi
}

save_a_copy() {
  copy=guard-$(date +%Y%m%d-%H%M%S)-$$.tfstate.backup
  (umask 077 && set -C && state pull >"$copy")
  printf '%s\n' "Saved the state as $copy. It may hold secrets, so delete it when all is well."
  trap 'printf "%s\n" "Stopped part way. To go back, run: $cli state push -force $copy" >&2' EXIT
  trap 'exit 1' HUP INT TERM
}

finish() {
  trap - EXIT
  printf '%s\n' 'Done. The saved plan is out of date: plan again, and check that plan.'
}

addresses=$(state list)
