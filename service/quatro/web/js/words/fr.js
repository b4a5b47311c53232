/**
 * @file This module has the page's text in French. The space before : ! and ? is a no-break one.
 */

import gameTexts from "../../sdk/src/words/fr.js";

/** @type {Record<import("./words.js").Key, string>} */
export default {
  ...gameTexts,
  language: "Français",
  tagline: "Quatre à la suite, par couleur ou par chiffre",
  pitch: "Les tuiles posées ne sont à personne : qui pose la quatrième gagne.",
  footer: "Une version non officielle de UNO Quatro. UNO est une marque de Mattel.",

  // Every screen
  "nav.menu": "Menu",
  "nav.play": "Jouer",
  "nav.home": "Aller à l’accueil",
  "nav.api": "Référence de l’API",
  try_again: "Réessayer",
  "storage.page":
    "Ce navigateur n’enregistre rien. Recharger ou fermer cet onglet vous fait perdre vos places et vous déconnecte.",
  "storage.tab":
    "Ce navigateur n’enregistre que pour cet onglet. Le fermer vous fait perdre vos places et vous déconnecte.",
  "copy.link": "Copier le lien",
  "copy.done": "Copié.",
  "copy.by_hand": "Le texte est sélectionné. Pour le copier, faites Ctrl+C ou un appui long.",
  accept: "Accepter",
  decline: "Refuser",
  continue: "Continuer",
  join: "Rejoindre",
  watch: "Regarder",
  open: "Ouvrir",
  gone: "Plus là",
  more: "Suite",
  refresh: "Actualiser",
  new_game: "Nouvelle partie",
  player: "Joueur",
  rank: "Rang",
  rating: "Cote",
  tally: "V–N–D",
  "tally.long": "Victoires, nulles et défaites",
  "csv.standings": "Télécharger le classement (CSV)",
  "csv.games": "Télécharger toutes les parties (CSV)",
  "csv.leaderboard": "Télécharger tout le classement (CSV)",

  // Names
  "level.random": "Robot distrait (très facile)",
  "level.casual": "Robot relax (facile)",
  "level.careful": "Robot prudent (difficile)",
  "level.expert": "Robot expert (très difficile)",

  // Options
  "options.games": "{count} {count:partie|parties} par rencontre",
  "options.rest": "{time} entre les rondes",

  // A new game
  "who.name": "Votre nom",
  "who.age": "Votre âge",
  "who.their_name": "Son nom",
  "who.their_age": "Son âge",
  "who.age_help": "Le plus jeune commence. L’âge est facultatif, et personne d’autre ne le voit.",
  "new.against": "Contre",
  "new.friends": "Des amis",
  "new.listed": "L’afficher dans le salon",
  "new.listed_help":
    "Tout le monde peut alors la rejoindre tant que vous attendez sur ce site, ou la regarder. Sans autre chrono, un tour dure 5 minutes.",
  "new.more": "Plus de joueurs, manches et chrono",
  "new.length": "Durée",
  "new.length_help":
    "Une manche finit quand quelqu’un aligne quatre tuiles. La suivante repart d’un plateau vide.",
  "new.to_target": "Jusqu’à un score",
  "new.target_help": "La partie finit dès que quelqu’un les atteint, ou après 50 manches.",
  "new.scoring": "Points",
  "new.scoring.wins": "1 par manche gagnée",
  "new.scoring.tiles": "Compter les tuiles",
  "new.clock": "Temps par tour",
  "new.clock_help": "Qui dépasse le temps est éliminé.",
  "new.no_clock": "Sans limite",
  "new.start": "Commencer",
  "seek.title": "Partie classée",
  "seek.help":
    "Jouez contre qui cherche aussi, avec une minute par tour. La partie compte pour votre cote.",
  "seek.or_bot": "Jouer contre un robot si personne ne vient en {time}",
  "seek.bot_now": "Jouer tout de suite contre un robot",
  "seek.button": "Trouver un adversaire",
  "seek.needs_account":
    "Les parties classées vous font entrer au classement. Il faut un nom inscrit.",
  "seek.sign_in": "S’inscrire ou se connecter",

  // Lists of games
  "lobby.title": "Salon",
  "lobby.waiting": "À rejoindre",
  "lobby.playing": "À regarder",
  "lobby.waiting.empty": "Personne n’attend pour l’instant.",
  "lobby.playing.empty": "Aucune partie publique n’est en cours.",
  "lobby.free": "{count} {count:place libre|places libres}",
  "lobby.too_late":
    "Quelqu’un a pris la dernière place juste avant vous : vous regardez la partie.",
  "own.title": "Vos parties",
  "own.empty": "Vos parties s’afficheront ici.",
  "own.a_game": "Votre partie",
  "own.against": "Contre {names}",
  "own.unread": "Impossible de la lire pour l’instant",
  "own.play": "Jouer",
  "own.answer": "Répondre",
  "own.won": "Vous avez gagné",
  "own.lost": "Vous avez perdu",
  "own.out": "Vous ne jouez plus",
  "own.as": "sous le nom {name}",
  "own.won_by": "Gagnée par {names}",
  "own.shared": "sur cet appareil",
  "own.seeking": "Recherche d’une partie classée",
  "own.challenge": "Défi lancé à {names}",
  "own.rematch": "{names} {count:propose|proposent} une revanche",
  "outcome.win": "Gagnée",
  "outcome.loss": "Perdue",
  "outcome.draw": "Égalité",
  "outcome.aborted": "Non comptée",

  // Before the start
  "waiting.seek_help":
    "Gardez cette page ouverte. La partie commence toute seule, chrono en marche.",
  "waiting.lapses": "Sans réponse sous {time}, cette partie est annulée.",
  "waiting.rematch": "C’est une revanche. Ses joueurs l’acceptent depuis leur partie précédente.",
  "waiting.take_seat": "Prendre une place",
  "waiting.invite": "Envoyez ce lien à un ami",
  "waiting.link": "Lien d’invitation",
  "waiting.bot": "Ou donnez une place à un robot",
  "waiting.add_bot": "Ajouter le robot",
  "waiting.same_device": "Ou ajoutez un joueur sur cet appareil",
  "waiting.leave": "Quitter",
  "waiting.just_started": "La partie vient de commencer : vous y êtes toujours.",
  "waiting.call_off": "Annuler",

  // The table
  "game.play_as": "Je suis {name} : voir mes tuiles",
  "game.seat_lost": "Vous n’avez plus cette place.",
  "game.to_tournament": "Retour au tournoi",
  "game.rating": "Votre cote : {before} → {after}.",
  "game.now_held":
    "Votre dixième partie contre un robot vous donne un rang. La cote est alors plafonnée à 150 au-dessus de ce que donnent ces seules parties, soit {rating}.",
  "game.held":
    "Elle est plafonnée à 150 au-dessus de ce que donnent les seules parties contre des robots, soit {rating}.",
  "game.not_counted": "Cette partie était trop courte pour compter pour votre cote.",
  "game.last": "Votre partie précédente",
  "game.last_was": "Partie précédente : {result}",

  // Endings
  "rematch.ask": "Revanche",
  "rematch.offered": "{names} {count:propose|proposent} une revanche.",
  "rematch.off": "La revanche est annulée.",
  "rematch.declined": "{name} a refusé la revanche.",
  "rematch.not_rated": "Une revanche ne compte pas pour la cote.",
  "rematch.go": "Aller à la revanche",
  "rematch.last_game": "Retour à la partie précédente",

  // A replay
  "replay.title": "Revoir la partie",
  "replay.button": "Revoir",
  "replay.expired": "Expirée",
  "replay.step": "Coup {step} sur {steps}",
  "replay.previous": "Précédent",
  "replay.next": "Suivant",
  "replay.round_ends": "La fin de chaque manche",
  "replay.share": "Partager cette position",
  "replay.share_help": "Qui a le lien peut voir toute la partie.",
  "replay.link": "Lien vers cette position",
  "replay.to_game": "Aller à la partie",
  "review.title": "Analyse des coups",
  "review.lost": "Voir le tour qui a coûté la partie",
  "review.lost_round": "Voir le tour qui a coûté la manche {round}",
  "review.not_lost":
    "Aucun tour n’a coûté la partie : l’analyse ne trouve pas d’erreur qui l’ait offerte.",
  "review.not_lost_round":
    "Aucun tour n’a coûté la manche {round} : l’analyse ne trouve pas d’erreur qui l’ait offerte.",
  "review.better": "Voir le meilleur coup",
  "review.better.caption": "Voici le plateau avant ce tour. Il valait mieux {turn}.",
  "verdict.sound": "correct",
  "verdict.risky": "risqué",
  "verdict.losing": "perdant",
  "verdict.losing.why": "Ce coup a offert la victoire. Il valait mieux {turn}.",
  "verdict.cornered": "sans issue",
  "verdict.cornered.why":
    "Sans issue : le joueur suivant a gagné, mais aucun coup n’était plus sûr.",
  "verdict.missed_win": "gain manqué",
  "verdict.risky.why": "Risqué. Il valait mieux {turn}.",
  "verdict.missed_win.why": "Un gain manqué ! Il fallait {turn}.",
  "verdict.help": "Le sens des verdicts",
  "verdict.missed_win.help": "Le joueur pouvait gagner, et ne l’a pas fait.",
  "verdict.losing.help": "Le joueur suivant a gagné aussitôt, et il y avait un coup plus sûr.",
  "verdict.cornered.help":
    "Le joueur suivant a gagné aussitôt, mais il n’y avait pas de coup plus sûr.",
  "verdict.risky.help":
    "Ce coup donnait au joueur suivant bien plus de chances de gagner aussitôt qu’un autre.",
  "verdict.sound.help": "Rien de tout cela.",
  "verdict.depth":
    "L’analyse part de ce que le joueur pouvait voir, et ne regarde qu’un tour plus loin.",

  // Your account
  "account.title": "S’inscrire ou se connecter",
  "account.why": "On peut jouer sans. Un nom inscrit donne une cote, des défis et des tournois.",
  "account.new": "C’est ma première fois",
  "account.returning": "J’ai une clé secrète",
  "account.name": "Nom à inscrire",
  "account.name_help":
    "De 2 à 30 caractères : A à Z, a à z, 0 à 9, - et _. Tout le monde le voit : évitez votre nom complet.",
  "account.code_help": "Demandez-le à la personne qui gère ce site.",
  "account.register": "S’inscrire",
  "account.sign_in": "Se connecter",
  "account.token": "Votre clé secrète",
  "account.token_help": "Vous l’avez reçue à l’inscription. Elle commence par qp_.",
  "account.signed_in": "Vous jouez sous le nom {name}",
  "account.keep_token":
    "C’est votre mot de passe. Gardez-en une copie en lieu sûr, et ne la montrez à personne. Il vous la faudra pour vous reconnecter, ici ou ailleurs.",
  "account.copy": "Copier la clé",
  "account.show": "La montrer",
  "account.hide": "La cacher",
  "account.my_page": "Votre page",
  "account.sign_out": "Se déconnecter",
  "account.confirm_sign_out":
    "Se déconnecter ? Sans une copie de votre clé secrète, vous ne pourrez pas revenir.",
  "account.lost":
    "Votre clé secrète ne fonctionne plus. Il faut vous reconnecter avec la nouvelle.",
  "account.yours": "Votre compte",
  "account.display_name": "Changer votre nom affiché",
  "account.display_name.help":
    "Toutes les écritures, les espaces et les accents sont permis. Tout le monde le voit. Laissez vide pour n’afficher que votre nom d’inscription.",
  "account.display_name.button": "Enregistrer",
  "account.display_name.done": "Votre nom affiché est enregistré.",
  "account.replace": "Remplacer votre clé secrète",
  "account.replace.help":
    "Faites-le si quelqu’un a pu la voir. Vos autres appareils et vos robots auront besoin de la nouvelle.",
  "account.replace.button": "La remplacer",
  "account.replace.confirm":
    "Remplacer votre clé secrète ? L’ancienne cesse aussitôt de fonctionner.",
  "account.replace.done": "Vous avez une nouvelle clé. Copiez-la, et gardez-la.",
  "account.close": "Fermer votre compte",
  "account.close.help":
    "Vous abandonnez vos parties, quittez vos tournois, et perdez votre cote, votre historique et votre nom affiché. Personne ne pourra reprendre votre nom.",
  "account.close.button": "Le fermer pour de bon",
  "account.close.confirm": "Fermer votre compte ? C’est définitif.",
  "account.close.done": "Votre compte est fermé.",

  // Players
  "leaderboard.title": "Classement",
  "leaderboard.rating_help":
    "La cote dit à quel point on joue bien. Elle part de 1500, monte quand on gagne une partie classée, et baisse quand on en perd une. Le nombre après ± dit de combien elle peut encore se tromper.",
  "leaderboard.ranked": "Classés",
  "leaderboard.ranked_help": "Trois des robots y sont aussi, pour pouvoir se comparer.",
  "leaderboard.provisional": "Provisoire",
  "leaderboard.provisional_help":
    "Une cote est provisoire, et sans rang, tant que le joueur n’a pas 10 parties classées contre des robots.",
  "leaderboard.empty": "Il n’y a encore personne.",
  "leaderboard.bot_games": "Robots",
  "leaderboard.held": "plafonnée",
  "leaderboard.held_help":
    "Une cote plafonnée serait plus haute, mais ne peut dépasser de plus de 150 le niveau montré contre les robots.",
  "player.rating": "Cote {rating} ±{uncertainty}",
  "player.rank": "Rang {rank}",
  "player.no_rank":
    "Pour avoir un rang, il faut 10 parties classées, à deux, contre un robot. Déjà jouées : {count}.",
  "player.cap_ahead":
    "Avec un rang, la cote est plafonnée à 150 au-dessus de ce que donnent ces seules parties.",
  "player.cap_today": "Aujourd’hui, cela la ferait descendre de {rating} à {cap}.",
  "player.held":
    "La cote est plafonnée à 150 au-dessus de {rating}, ce que donnent les seules parties contre des robots. De meilleurs résultats contre eux la feront monter.",
  "player.tally":
    "Parties classées : {wins} {wins:gagnée|gagnées}, {draws} {draws:nulle|nulles}, {losses} {losses:perdue|perdues}",
  "player.handle": "Nom d’inscription : {name}",
  "player.online": "En ligne",
  "player.games": "Parties",
  "player.public_only": "Seules les parties publiques s’affichent ici.",
  "player.no_games": "Il n’y a pas encore de partie terminée.",
  "chart.empty": "La courbe commence à la première partie classée.",
  "chart.fixed":
    "La cote d’un robot est fixe. Celle-ci vaut toujours {rating}, pour que chacun puisse s’y mesurer.",
  "chart.summary":
    "Elle est passée de {first} à {last} en {count} {count:partie classée|parties classées}.",
  "versus.title": "Face à face",
  "versus.other": "Adversaire",
  "versus.help":
    "Le score compte les parties à deux. Les parties privées comptent si vous êtes l’un des deux.",
  "versus.compare": "Comparer",
  "versus.result":
    "{name} contre {other} : {wins} {wins:gagnée|gagnées}, {draws} {draws:nulle|nulles}, {losses} {losses:perdue|perdues}.",
  "online.title": "Joueurs",
  "online.now": "En ligne",
  "online.empty": "Aucun autre joueur inscrit n’est là pour l’instant.",
  "online.find": "Trouver un joueur",
  "online.name": "Son nom inscrit",
  "online.look_up": "Chercher",
  "challenge.button": "Défier",
  "challenge.title": "Défier {name}",
  "challenge.online": "{name} est en ligne.",
  "challenge.away": "{name} n’est pas en ligne pour l’instant.",
  "challenge.help":
    "Un défi ne compte pas pour la cote. Il reste ouvert le temps d’un tour, 10 minutes au moins, ou une semaine sans chrono.",
  "challenge.needs_account": "Il faut un nom inscrit pour défier quelqu’un.",
  "challenge.send": "Envoyer le défi",
  "challenge.their_page": "Voir la page de {name}",
  "challenge.from": "{name} vous défie",
  "challenge.public": "Rendre la partie publique",
  "challenge.public_help": "Tout le monde peut alors la regarder, et la voir parmi vos parties.",
  "challenge.yourself": "Vous ne pouvez pas vous défier vous-même.",
  "challenge.bot": "Pour jouer contre un robot, lancez une nouvelle partie.",
  "inbox.later": "Plus tard",
  "inbox.go": "Aller à la partie",
  "inbox.started": "Votre partie contre {names} a commencé.",
  "inbox.started.timed": "Votre partie contre {names} a commencé, et le chrono tourne.",
  "inbox.started.tournament":
    "Votre partie de tournoi contre {names} a commencé, et le chrono tourne.",
  "inbox.tournament_game": "Votre partie de tournoi a commencé.",
  "inbox.tournament_over": "Le tournoi {name} est terminé.",
  "inbox.see_results": "Voir les résultats",
  "inbox.challenge_ended": "Le défi de {name} est annulé.",
  "inbox.challenge_lapsed": "Le défi de {name} a expiré.",
  "inbox.declined": "{name} a refusé votre défi.",
  "inbox.unanswered": "{names} {count:n’a|n’ont} pas répondu à temps à votre défi.",
  "inbox.tournament_cancelled": "Le tournoi {name} est annulé.",
  "inbox.does_not_count":
    "Cette partie n’y compte plus. Elle restera gagnée ou perdue parmi vos parties : continuez-la.",
  "inbox.tournament_invited": "{organiser} vous invite au tournoi {name}.",
  "inbox.tournament_removed": "{organiser} a retiré votre inscription au tournoi {name}.",

  // Tournaments
  "system.round_robin": "Tous contre tous",
  "system.swiss": "Système suisse",
  "tournaments.title": "Tournois",
  "tournaments.help":
    "Pour y jouer, gardez une page de Quatro ouverte : chacune de vos parties s’affiche dès qu’elle commence.",
  "tournaments.own": "Vos tournois",
  "tournaments.public": "Tournois publics",
  "tournaments.empty": "Il n’y a pas encore de tournoi.",
  "tournaments.new": "Nouveau tournoi",
  "tournaments.needs_account": "Il faut un nom inscrit pour organiser un tournoi ou y participer.",
  "tournaments.name": "Nom du tournoi",
  "tournaments.system": "Qui rencontre qui",
  "tournaments.system_help":
    "Le système suisse est plus court pour un grand groupe : à chaque ronde, on rencontre quelqu’un qui a un score proche.",
  "tournaments.rounds_help": "Laissez vide, et il s’adaptera au nombre de joueurs.",
  "tournaments.bots": "Robots participants",
  "tournaments.listed": "L’afficher parmi les tournois publics",
  "tournaments.listed_help": "Sinon, il faut son lien ou une invitation pour le trouver.",
  "tournaments.more": "Parties et chrono",
  "tournaments.games": "Parties par rencontre",
  "tournaments.pause": "Pause entre les rondes",
  "tournaments.no_pause": "Aucune",
  "tournaments.invite_help":
    "Si vous donnez des noms, séparés par des virgules, ces joueurs sont invités, et seuls eux et vous pouvez participer.",
  "tournaments.create": "Créer",
  "tournament.one": "tournoi",
  "tournament.by": "Organisé par {name}",
  "tournament.status.open": "Ouvert ({count} {count:participant|participants})",
  "tournament.status.playing": "Ronde {round} sur {rounds}",
  "tournament.status.finished": "Terminé",
  "tournament.status.cancelled": "Annulé",
  "tournament.winners": "{names} {count:gagne|se partagent la première place} !",
  "tournament.no_winner": "Personne n’a gagné.",
  "tournament.no_winner.why":
    "Parmi ceux qui pouvaient gagner, personne n’a marqué de points en jouant.",
  "tournament.leader_removed":
    "Personne n’a plus de points que {names}, mais l’organisateur a exclu {count:ce joueur, qui ne peut|ces joueurs, qui ne peuvent} donc pas gagner.",
  "tournament.decided_by.sonneborn_berger":
    "{name} et {other} ont {points} {points:point|points} chacun, et le départage tranche : {own} contre {theirs}. Il additionne les points de chaque adversaire, multipliés par les points qu’on lui a pris.",
  "tournament.decided_by.buchholz":
    "{name} et {other} ont {points} {points:point|points} chacun, et le départage tranche : {own} contre {theirs}. Il additionne les points des adversaires.",
  "tournament.decided_by.head_to_head":
    "{name} et {other} sont à égalité de points et de départage : ce sont les parties entre ex æquo qui tranchent.",
  "tournament.next_round": "La prochaine ronde commence dans",
  "tournament.stalled": "en suspens",
  "tournament.stalled.storage_full":
    "Il est en suspens, car le service n’a pas de place pour ses prochaines parties. Il reprendra tout seul.",
  "tournament.stalled.rate_limited":
    "Il est en suspens, car le réseau de son organisateur a lancé trop de parties. Il reprendra tout seul.",
  "tournament.you_are_invited": "Vous avez une invitation.",
  "tournament.you_entered": "Vous participez : chaque partie s’affichera dès qu’elle commencera.",
  "tournament.you_withdrew":
    "Vous n’êtes plus dans ce tournoi. Cela arrive quand on se retire, ou qu’on manque deux parties.",
  "tournament.you_were_removed":
    "Vous n’êtes plus dans ce tournoi. Son organisateur a retiré votre inscription.",
  "tournament.you_organise": "Vous l’organisez. Pour y jouer aussi, choisissez Participer.",
  "tournament.your_bye": "Vous ne jouez pas cette ronde.",
  "tournament.sign_in": "Se connecter pour participer",
  "tournament.enter": "Participer",
  "tournament.start": "Lancer le tournoi",
  "tournament.confirm_start":
    "Vous ne participez pas, et ce ne sera plus possible ensuite. Le lancer sans vous ?",
  "tournament.cancel": "Annuler le tournoi",
  "tournament.confirm_cancel": "Annuler ce tournoi pour tout le monde ?",
  "tournament.withdraw": "Se retirer",
  "tournament.confirm_leave": "Se retirer de ce tournoi ?",
  "tournament.confirm_withdraw":
    "Se retirer ? Vos parties restantes seront perdues, et vous ne pourrez pas revenir.",
  "tournament.remove": "Retirer",
  "tournament.confirm_remove": "Retirer {name} du tournoi ?",
  "tournament.withdrawn": "forfait",
  "tournament.removed": "exclu",
  "tournament.removed_help":
    "Un joueur exclu par l’organisateur est classé dernier, quels que soient ses points.",
  "tournament.share": "Le partager",
  "tournament.link": "Lien du tournoi",
  "tournament.entrants": "Participants",
  "tournament.standings": "Classement",
  "tournament.no_entrants": "Il n’y a pas encore de participant.",
  "tournament.points": "Points",
  "tournament.points_help": "Une victoire vaut 1 point, et une nulle un demi.",
  "tournament.tiebreak": "Départage",
  "tournament.tiebreak.round_robin":
    "Le départage est meilleur quand on a pris ses points à des joueurs forts.",
  "tournament.tiebreak.swiss":
    "Une ronde sans adversaire rapporte autant que si ses parties étaient nulles. Le départage est la somme des points des adversaires.",
  "tournament.round": "Ronde {round}",
  "tournament.which_round": "Ronde à afficher",
  "tournament.no_games": "Ses parties n’ont pas encore commencé.",
  "tournament.in_play": "En cours",
  "tournament.invited": "Seuls ces joueurs peuvent participer : {names}.",
  "tournament.whom": "Joueur à retirer",
  "tournament.removal": "Retirer un joueur",
  "ending.win": "{name} a gagné",
  "ending.draw": "Égalité",
  "ending.no_show": "{name} a gagné : l’autre n’a joué aucun coup",
  "ending.walkover": "{name} a gagné : l’autre a quitté le tournoi",
  "ending.unplayed": "Pas menée à terme, et perdue par les deux",
  "ending.bye": "Ne joue pas cette ronde",
  "ending.aborted": "Arrêtée, et non comptée",
  "ending.after_cancel": "non comptée, car le tournoi est annulé",
  "cross.title": "Grille des résultats",
  "cross.number": "Nº",
  "cross.bye": "{points} (exempt)",
  "cross.against": "{points} contre le nº {rival}",
  "cross.help":
    "Chaque ligne montre les points que ce joueur a pris à celui qui porte le numéro de la colonne.",
  "cross.swiss_help":
    "Chaque ligne montre les points que ce joueur a pris à chaque ronde, et à qui.",

  // Refusals, by code and then by the reason, the limit or the status in their params
  "problem.malformed_body": "Le service n’a pas pu lire la demande.",
  "problem.malformed_request": "Le service n’a pas pu lire la demande.",
  "problem.method_not_allowed": "Le service ne connaît pas cette demande. Rechargez la page.",
  "problem.precondition_failed": "La page a changé. Rechargez-la.",
  "problem.range_not_satisfiable": "La page a changé. Rechargez-la.",
  "problem.idempotency_mismatch":
    "Cette demande a été confondue avec une autre. Veuillez réessayer.",
  "problem.invalid_request": "Une des valeurs données n’est pas permise.",
  "problem.too_large": "C’est trop long.",
  "problem.unauthorized": "Il faut un nom inscrit. Connectez-vous d’abord.",
  "problem.unauthorized.malformed": "Ce n’est pas une clé secrète. Une clé commence par qp_.",
  "problem.unauthorized.unknown": "Personne n’a cette clé. Elle a peut-être été remplacée.",
  "problem.unauthorized.no_seat": "Vous n’avez pas de place dans cette partie.",
  "problem.forbidden.closed":
    "Les inscriptions sont fermées. Demandez une clé secrète à la personne qui gère ce site.",
  "problem.forbidden.no_code": "Il faut le code pour s’inscrire.",
  "problem.forbidden.wrong_code": "Ce code est faux.",
  "problem.forbidden.removed": "Votre inscription à ce tournoi a été retirée par son organisateur.",
  "problem.forbidden.not_invited": "Vous n’avez pas reçu d’invitation.",
  "problem.forbidden.not_organiser": "Seul l’organisateur peut le faire.",
  "problem.forbidden.bot": "On ne peut pas faire cela à un robot.",
  "problem.not_found": "Il n’y a rien à cette adresse.",
  "problem.not_found.player": "Aucun joueur ne porte ce nom.",
  "problem.not_found.tournament": "Ce tournoi n’existe pas. Il a peut-être expiré.",
  "problem.game_over.lapsed": "La revanche est annulée.",
  "problem.game_over.account_closed":
    "Un joueur de cette partie a fermé son compte : il ne peut pas y avoir de revanche.",
  "problem.game_over.no_more_offers":
    "Cette partie a épuisé ses offres de revanche. Lancez une nouvelle partie.",
  "problem.game_full": "Toutes les places sont prises, mais vous pouvez regarder.",
  "problem.seat_reserved": "Ces places sont réservées.",
  "problem.seat_reserved.invited": "Ces places sont pour les joueurs invités.",
  "problem.seat_reserved.rematch": "Ces places sont pour les joueurs de la partie précédente.",
  "problem.seat_reserved.rated": "Ces places sont pour qui cherche une partie classée.",
  "problem.already_started": "C’est déjà commencé.",
  "problem.already_started.finished": "C’est déjà terminé.",
  "problem.already_started.cancelled": "Il a été annulé.",
  "problem.not_finished": "La partie se revoit une fois terminée.",
  "problem.name_taken": "Quelqu’un porte déjà le nom {name}. Choisissez-en un autre.",
  "problem.too_few_entrants":
    "Il faut deux participants, dont un qui ne soit pas un robot. Il y en a {entrants}.",
  "problem.tournament_full": "Le tournoi est complet, avec {entrants} participants.",
  "problem.rate_limited.challenges":
    "Vous avez {requests} défis ouverts. Quittez-en un, ou attendez une réponse.",
  "problem.rate_limited.unaccepted":
    "Vous avez défié {name} {requests} fois en une heure. Réessayez plus tard.",
  "problem.rate_limited.invitations":
    "{name} a déjà {requests} défis en attente. Réessayez plus tard.",
  "problem.rate_limited.no_shows":
    "Vous avez quitté plusieurs parties dès le début. Réessayez dans {wait}, ou acceptez un robot.",
  "problem.rate_limited.no_shows_at_address":
    "Des joueurs de votre réseau ont quitté plusieurs parties dès le début. Réessayez dans {wait}, ou acceptez un robot.",
  "problem.rate_limited.tournaments":
    "Vous avez {requests} tournois non terminés. Annulez-en un d’abord.",
  "field.name": "Nom",
  "field.display_name": "Nom affiché",
  "field.age": "Âge",
  "field.code": "Code d’inscription",
  "field.rounds": "Nombre de rondes",
  "field.target_score": "Points à atteindre",
  "field.invite": "Joueurs invités",
  "fault.missing": "{field} : à remplir.",
  "fault.whole": "{field} : écrivez un nombre entier, en chiffres.",
  "fault.range": "{field} : donnez un nombre de {least} à {most}.",
  "fault.length": "{field} : il faut de {least} à {most} caractères.",
  "fault.unprintable": "{field} : utilisez des caractères visibles.",
  "fault.name.invalid":
    "Nom : utilisez seulement A à Z, a à z, 0 à 9, - et _, sans accent ni espace.",
  "fault.invite.unknown": "Joueurs invités : un de ces noms n’est pas inscrit.",
  "fault.invite.invalid": "Vous ne pouvez inviter que d’autres joueurs inscrits, et pas de robot.",
};
