/** The crate in `reader/`, in Base64. */
export const reader: string;
