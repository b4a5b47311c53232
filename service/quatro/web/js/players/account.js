/**
 * @file This module is the account screen, where one registers, signs in with a token, signs out,
 * sets a display name, replaces the token or closes the account.
 */

import { QuatroError } from "../../sdk/src/errors.js";
import { h, setChildren } from "../../sdk/src/ui/dom.js";
import { panel, softText } from "../../sdk/src/ui/parts.js";
import { api } from "../api.js";
import { signedInPlayer, signIn, signOut } from "../saved/account.js";
import { postAndSaveToken } from "../saved/pending.js";
import { withCopyButton } from "../ui/copy.js";
import { field, form, plainInput } from "../ui/forms.js";
import { links } from "../ui/links.js";
import { message } from "../ui/message.js";
import { button, columns, foldout, linkButton, row, screenHeading, stack } from "../ui/parts.js";
import { t } from "../words/words.js";

/** @param {import("../ui/links.js").ScreenContext} screen */
export async function showAccount({ main, query, signal }) {
  const player = signedInPlayer();
  if (player) return setChildren(main, signedInView(player, query.get("next")));
  const { registration } = await api().rules.get({ signal });
  setChildren(
    main,
    screenHeading(t("account.title")),
    softText(t("account.why")),
    columns(
      panel(
        t("account.new"),
        registration === "closed" ? t("problem.forbidden.closed") : registerForm(registration),
      ),
      panel(t("account.returning"), signInForm(signal)),
    ),
  );
}

/**
 * Return the form that registers a player. It asks for a code if `registration` is "code".
 * @param {string} registration
 */
function registerForm(registration) {
  const [name, code] = [plainInput(), plainInput()];
  const register = () =>
    postAndSaveToken("/v1/players", {
      body: { name: name.value.trim(), code: code.value.trim() || null },
    });
  return form(
    t("account.register"),
    register,
    field(t("account.name"), name, t("account.name_help")),
    registration === "code" && field(t("field.code"), code, t("account.code_help")),
  );
}

/** @param {AbortSignal} signal */
function signInForm(signal) {
  const input = h("input", { type: "password", autocomplete: "current-password" });
  async function checkTokenAndSignIn() {
    // The token may be pasted with quotes or `Bearer` around it, and a header takes only ASCII.
    const token = input.value.match(/qp_[\w.-]+/)?.[0];
    if (!token) {
      throw new QuatroError({ status: 401, code: "unauthorized", params: { reason: "malformed" } });
    }
    signIn(await api(token).me.get({ signal }), token);
  }
  return form(
    t("account.sign_in"),
    checkTokenAndSignIn,
    field(t("account.token"), input, t("account.token_help")),
  );
}

/**
 * Return the screen of a signed-in player, with their token and what they can do to their account.
 *
 * `next` is the address that Continue leads to.
 * @type {(player: import("../saved/account.js").Account, next: string | null) => HTMLElement}
 */
function signedInView({ name, token, display_name }, next) {
  const tokenInput = h("input", {
    type: "password",
    readonly: true,
    value: token,
    "aria-label": t("account.token"),
  });
  const revealButton = button(t("account.show"), () => {
    tokenInput.type = tokenInput.type === "password" ? "text" : "password";
    relabel();
  });
  function relabel() {
    revealButton.textContent = t(tokenInput.type === "password" ? "account.show" : "account.hide");
  }
  const nextLink = next?.startsWith("#/") ? next : links.home;
  return h(
    "div",
    { class: "narrow" },
    screenHeading(t("account.signed_in", { name })),
    stack(
      panel(
        t("account.token"),
        h("p", {}, t("account.keep_token")),
        withCopyButton(tokenInput, t("account.copy"), relabel),
        revealButton,
      ),
      row(
        linkButton(t("continue"), nextLink, "primary"),
        linkButton(t("account.my_page"), links.player(name)),
        button(t("account.sign_out"), () => {
          if (confirm(t("account.confirm_sign_out"))) signOut();
        }),
      ),
      foldout(t("account.display_name"), displayNameForm(token, display_name), "panel"),
      irreversibleAction("replace", async () => {
        await postAndSaveToken("/v1/me/token", { token });
      }),
      irreversibleAction("close", async () => {
        await api(token).me.close();
        signOut();
      }),
    ),
  );
}

/**
 * Return the form that changes the player's display name, or erases it if it is left empty.
 * @type {(token: string, current?: string | null) => HTMLElement}
 */
function displayNameForm(token, current) {
  const input = h("input", { autocomplete: "nickname", value: current ?? "" });
  async function save() {
    const body = { display_name: input.value.trim() || null };
    signIn(await api(token).me.update(body), token);
    message.inform(t("account.display_name.done"));
  }
  return form(
    t("account.display_name.button"),
    save,
    field(t("field.display_name"), input, t("account.display_name.help")),
  );
}

/**
 * Return a folded panel that explains an action that cannot be undone, and asks before performing
 * it.
 * @type {(kind: "replace" | "close", perform: () => Promise<void>) => HTMLElement}
 */
function irreversibleAction(kind, perform) {
  async function confirmAndPerform() {
    if (!confirm(t(`account.${kind}.confirm`))) return;
    await perform();
    message.inform(t(`account.${kind}.done`));
  }
  const parts = [
    softText(t(`account.${kind}.help`)),
    row(button(t(`account.${kind}.button`), confirmAndPerform)),
  ];
  return foldout(t(`account.${kind}`), parts, "panel");
}
