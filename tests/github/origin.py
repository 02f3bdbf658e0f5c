"""A bare repository that takes a push only as GitHub would from a job's own token."""

from gate.scratch import git

from support import write

_HOOK = """
    #!/bin/sh
    [ -e refuse ] && rm refuse && exit 1
    while read -r _ new ref; do
      case $ref in refs/heads/*) continue ;; esac
      pushed=$(git rev-parse "$new:.github/workflows")
      for head in $(git for-each-ref --format='%(refname)' refs/heads); do
        [ "$(git rev-parse "$head:.github/workflows")" = "$pushed" ] && continue 2
      done
      echo "refusing to create or update a workflow without workflows permission" >&2
      exit 1
    done
    """


def origin_of(work, place):
    """A file `refuse` in it makes the next push fail."""
    git(work, "clone", "--bare", ".", place)
    write(place / "hooks/pre-receive", _HOOK, executable=True)
    return place
