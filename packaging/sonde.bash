# shellcheck shell=bash
# Bash completion for sonde. Commands, options and choices are read from `sonde --help` as Tab is
# pressed, so they are always those of the program that is about to run.

# Prints a line for each option of `sonde [COMMAND]`: the flag, then `=` and its choices if it takes
# a value. A command that runs a program takes Sonde's own options too.
_sonde_options() {
  local help
  help=$("$@" --help 2>/dev/null)
  [[ $help != *'besides those of sonde --help'* ]] || help+=$'\n'$("$1" --help)
  [[ $help == *'  --help '* ]] || help+=$'\n  --help'
  awk '
    /^  -+[a-zA-Z]/ {
      sub(/^  /, ""); sub(/  .*/, "")
      if (sub(/[ =]/, " = ") && !gsub(/\|/, " ")) sub(/ = .*/, " =")
      printf "\n%s", $0
      is_option = 1
      next
    }
    is_option && /^    +\(/ { in_choices = 1 }
    in_choices { in_choices = !/\)$/; gsub(/[(),]| or( |$)/, " "); printf " %s", $0 }
    !/^    / { is_option = 0 }
    END { print "" }' <<<"$help"
}

_sonde() {
  local sonde=${1/#\~\//$HOME/} current=$2
  local commands command='' options flag='' word
  commands=$("$sonde" --help 2>/dev/null | awk '/^  sonde [a-z]/ { printf " %s ", $2 }')
  options=$(_sonde_options "$sonde")

  # `flag` is the option whose value comes next. Bash makes three words of --jit=off.
  COMPREPLY=()
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $word == = ]]; then
      continue
    elif [[ $word == -- || $flag == -[sc] ]]; then
      return
    elif [[ $flag ]]; then
      flag=''
    elif [[ $word == -* ]]; then
      [[ $options != *$'\n'"$word ="* ]] || flag=$word
    elif [[ ! $command && $commands == *" $word "* ]]; then
      command=$word
      options=$(_sonde_options "$sonde" "$command")
    elif [[ $options == *$'\n-s ='* ]]; then
      return # What follows a program is its own arguments.
    fi
  done

  local words
  if [[ $flag ]]; then
    words=$(awk -v flag="$flag" '$1 == flag { $1 = $2 = ""; print }' <<<"$options")
  elif [[ $current == -* ]]; then
    words=$(awk '{ print $1 }' <<<"$options")
  elif [[ ! $command ]]; then
    words=$commands
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "${current#=}")

  # With no reply Bash offers files itself. Beside the commands it has to be asked.
  if [[ ! $command && ! $flag && ${#COMPREPLY[@]} != 0 && $current != -* ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
  fi
}

complete -o default -o bashdefault -F _sonde sonde
