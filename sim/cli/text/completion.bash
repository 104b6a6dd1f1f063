
_portent() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command=portent word choices
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ ${_portent_words[$command $word]} ]] && command+=" $word"
  done
  # bash splits NAME=VALUE at the sign.
  if [[ $current == = ]]; then
    choices=${_portent_words[decision $previous]} current=
  elif [[ $previous == = ]]; then
    choices=${_portent_words[decision ${COMP_WORDS[COMP_CWORD - 2]}]}
  elif [[ $previous == --core ]]; then
    choices=$("$1" model list | awk 'NR > 1 { print $1 }')
  elif [[ $previous == --format ]]; then
    choices='text json csv html'
  elif [[ $previous == --with || $previous == --vary ]]; then
    choices=${_portent_words[decisions]}
    compopt -o nospace 2>/dev/null
  elif [[ $current == -* || $command == portent || $command == 'portent model' ]]; then
    choices=${_portent_words[$command]}
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}
complete -o default -F _portent portent
