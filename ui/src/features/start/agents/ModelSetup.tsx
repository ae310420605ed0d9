import { useEffect, useState, type ReactElement } from "react";
import { engineQuery, refetch, refreshAgents, useEngineQuery } from "../../../data";
import { call, type BuiltinSetup, type KeySource, type Provider } from "../../../host";
import { Button, Dialog, ErrorNotice, Form, Labelled, Segmented, Spinner, TextField, useAction } from "../../../shared";
import { closeModal, openModal } from "../../../shared/modal";
import styles from "./Model.module.css";

const PROVIDERS = [
  { value: "openai", label: "OpenAI-compatible" },
  { value: "anthropic", label: "Anthropic" },
] as const;

const ADDRESSES: Record<Provider, { own: string; help: string }> = {
  openai: {
    own: "https://api.openai.com/v1",
    help: "Empty for OpenAI. Ollama is at http://localhost:11434/v1, and llama.cpp at http://localhost:8080/v1.",
  },
  anthropic: { own: "https://api.anthropic.com", help: "Empty for Anthropic." },
};

const KEY_PLACES: Record<KeySource, string> = {
  environment: "your shell’s environment",
  keychain: "the system keychain",
  store: "Belay’s encrypted store",
};

interface Props {
  onClose: () => void;
  /** Called once the agent can be started. */
  onSaved?: () => void;
}

export function openModelSetup(onSaved?: () => void): void {
  openModal(<ModelSetup onClose={closeModal} onSaved={onSaved} />);
}

export function ModelSetup({ onClose, onSaved }: Props): ReactElement {
  const { value: setup, error, refresh } = useEngineQuery("get_builtin_setup", {});
  return (
    <Dialog
      title="The built-in agent’s model"
      description="Your messages and what the agent reads go to this address. A provider charges for them."
      width={560}
      onClose={onClose}
      actions={[
        { label: "Cancel", onClick: onClose },
        { label: "Save", variant: "primary", form: "model-setup", keys: "Enter", disabled: !setup },
      ]}
    >
      {error && <ErrorNotice error={error} onRetry={refresh} />}
      {setup ? <Fields setup={setup} onClose={onClose} onSaved={onSaved} /> : !error && <Spinner />}
    </Dialog>
  );
}

function Fields({ setup, onClose, onSaved }: Props & { setup: BuiltinSetup }): ReactElement {
  const { choice, keeps_keys_in } = setup;
  const [provider, setProvider] = useState(choice?.provider ?? "openai");
  const [address, setAddress] = useState(choice?.base_url ?? "");
  const [model, setModel] = useState(choice?.model ?? "");
  const [key, setKey] = useState("");
  const { run, busy, error, setError } = useAction();
  const source = provider === choice?.provider && address.trim() === (choice.base_url ?? "") ? setup.key : null;

  useEffect(() => setError(undefined), [setError, provider, address, model, key]);

  async function save(key: string | null): Promise<void> {
    await call("set_builtin_setup", { choice: { provider, base_url: address, model }, key });
    await Promise.all([refreshAgents(), refetch(engineQuery("get_builtin_setup", {}))]);
    if (key === "") return;
    onClose();
    onSaved?.();
  }

  return (
    <Form id="model-setup" onSubmit={() => run(() => save(key.trim() || null))}>
      <div className={styles.provider}>
        <Segmented label="Provider" value={provider} options={PROVIDERS} onChange={setProvider} />
      </div>
      <Labelled id="model-name" label="Model">
        <TextField
          mono
          autoFocus
          id="model-name"
          placeholder="Its name, as the provider or server spells it"
          value={model}
          onChange={setModel}
        />
      </Labelled>
      <Labelled id="model-address" label="Address">
        <TextField
          mono
          id="model-address"
          aria-describedby="model-address-help"
          placeholder={ADDRESSES[provider].own}
          value={address}
          onChange={setAddress}
        />
        <p id="model-address-help">{ADDRESSES[provider].help}</p>
      </Labelled>
      <Labelled id="model-key" label="API key">
        <div className={styles.key}>
          <TextField
            mono
            type="password"
            id="model-key"
            aria-describedby="model-key-help"
            placeholder={source ? `Using the one in ${KEY_PLACES[source]}` : "A local server usually needs none"}
            value={key}
            onChange={setKey}
          />
          {source === keeps_keys_in && (
            <Button size="large" disabled={busy} onClick={() => run(() => save(""))}>
              Forget it
            </Button>
          )}
        </div>
        <p id="model-key-help">Kept in {KEY_PLACES[keeps_keys_in]}, and sent only to this address.</p>
      </Labelled>
      {error !== undefined && <ErrorNotice error={error} />}
    </Form>
  );
}
