// Registering, signing in with a token, signing out, and replacing or ending the token.

import { get, Problem, remove } from "../api.js";
import { me, signIn, signOut } from "../saved/account.js";
import { postSurely } from "../saved/pending.js";
import { copyable } from "../ui/copy.js";
import { fill, h } from "../ui/dom.js";
import { field, form, plainInput } from "../ui/forms.js";
import { links } from "../ui/links.js";
import { inform } from "../ui/notice.js";
import {
  aside,
  button,
  columns,
  foldout,
  heading,
  linkButton,
  panel,
  row,
  stack,
} from "../ui/parts.js";
import { t } from "../words/words.js";

/** @param {import("../ui/links.js").Screen} screen */
export async function showAccount({ main, query, signal }) {
  const player = me();
  if (player) return fill(main, signedIn(player, query.get("next")));
  const { registration } = await get("/v1/rules", { signal });
  fill(
    main,
    heading(t("account.title")),
    aside(t("account.why")),
    columns(
      panel(
        t("account.new"),
        registration === "closed" ? t("problem.forbidden.closed") : registerForm(registration),
      ),
      panel(t("account.returning"), signInForm(signal)),
    ),
  );
}

/** @param {string} registration */
function registerForm(registration) {
  const [name, code] = [plainInput(), plainInput()];
  const register = () =>
    postSurely("/v1/players", {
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
  async function check() {
    // It may be pasted with quotes or `Bearer` around it, and a header takes only ASCII.
    const token = input.value.match(/qp_[\w.-]+/)?.[0];
    if (!token) {
      throw new Problem({ status: 401, code: "unauthorized", params: { reason: "malformed" } });
    }
    const { name } = await get("/v1/me", { token, signal });
    signIn({ name, token });
  }
  return form(
    t("account.sign_in"),
    check,
    field(t("account.token"), input, t("account.token_help")),
  );
}

/** @type {(player: import("../saved/account.js").Account, next: string | null) => HTMLElement} */
function signedIn({ name, token }, next) {
  const shown = h("input", {
    type: "password",
    readonly: true,
    value: token,
    "aria-label": t("account.token"),
  });
  const reveal = button(t("account.show"), () => {
    shown.type = shown.type === "password" ? "text" : "password";
    relabel();
  });
  function relabel() {
    reveal.textContent = t(shown.type === "password" ? "account.show" : "account.hide");
  }
  const onward = next?.startsWith("#/") ? next : links.home;
  return h(
    "div",
    { class: "narrow" },
    heading(t("account.signed_in", { name })),
    stack(
      panel(
        t("account.token"),
        h("p", {}, t("account.keep_token")),
        copyable(shown, t("account.copy"), relabel),
        reveal,
      ),
      row(
        linkButton(t("continue"), onward, "primary"),
        linkButton(t("account.my_page"), links.player(name)),
        button(t("account.sign_out"), () => confirm(t("account.confirm_sign_out")) && signOut()),
      ),
      lastResort("replace", async () => {
        await postSurely("/v1/me/token", { token });
      }),
      lastResort("close", async () => {
        await remove("/v1/me", { token });
        signOut();
      }),
    ),
  );
}

/**
 * What cannot be undone is folded away, explained, and asked about.
 * @type {(deed: "replace" | "close", act: () => Promise<void>) => HTMLElement}
 */
function lastResort(deed, act) {
  async function ask() {
    if (!confirm(t(`account.${deed}.confirm`))) return;
    await act();
    inform(t(`account.${deed}.done`));
  }
  const parts = [aside(t(`account.${deed}.help`)), row(button(t(`account.${deed}.button`), ask))];
  return foldout(t(`account.${deed}`), parts, "panel");
}
