# Recorded from the release by tests/released/record.py. Do not edit.
<token of ci-bot:apiKey>: {iss: argocd, sub: 'ci-bot:apiKey', jti: kubegrant-cd859427-1d28-4a4a-840a-1d364ec68a00, iat: 1798896869, nbf: 1798896869, exp: 1801488869}
<token of dashboard:apiKey>: {iss: argocd, sub: 'dashboard:apiKey', jti: kubegrant-25685879-6bc5-4bed-879c-76f2a552c83a, iat: 1798896869, nbf: 1798896869,
  exp: 1801488869}
