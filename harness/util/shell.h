#pragma once

/* Adds a word to a command line from malloc (NULL at first), quoted if a shell would need that. */
void shell_append(char **line, const char *word);
