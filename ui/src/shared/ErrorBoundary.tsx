import { Component, type ReactNode } from "react";
import { ErrorState } from "./States";

interface Props {
  /** Such as "The review". */
  name: string;
  /** A change to this gives the children another try. */
  resetKey?: unknown;
  children: ReactNode;
}

/** Keeps a fault in one part of the window from blanking the rest. */
export class ErrorBoundary extends Component<Props, { failure: { error: unknown } | null }> {
  override state: { failure: { error: unknown } | null } = { failure: null };

  static getDerivedStateFromError(error: unknown): object {
    return { failure: { error } };
  }

  override componentDidUpdate(previous: Props): void {
    if (this.state.failure && previous.resetKey !== this.props.resetKey) this.setState({ failure: null });
  }

  override render(): ReactNode {
    if (!this.state.failure) return this.props.children;
    return (
      <ErrorState
        title={`${this.props.name} cannot be shown`}
        error={this.state.failure.error}
        onRetry={() => this.setState({ failure: null })}
      />
    );
  }
}
