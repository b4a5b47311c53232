module quatro-bot

go 1.19

require github.com/GIT_USER_ID/GIT_REPO_ID v0.0.0

// This is the name that openapi-generator gives a client by default.
replace github.com/GIT_USER_ID/GIT_REPO_ID => ./build
