typedef enum { TOY_OK, TOY_FAILED } toyResult;

/** \defgroup TOY Painting */

/**
 * \typedef struct toyBox_st* toyBox
 * A box.
 */
typedef struct toyBox_st* toyBox;

/**
 * \ingroup TOY
 * \brief Paints \p box,
 * as ::toyShape::width says.
 *
 * \details See #toyResult, @p shade, \ref toy_colours "the colours" and <b>bold</b> text.
 * It is 2 &times; 3, a \> b, \\n, 2<sup>8</sup>, vector<int>, #include and me@example.
 * <ul>
 * <li> One.</li>
 * </ul>
 * <table>
 * <tr><th>Shade</th><td rowspan="2"><small>Dark</small></td></tr>
 * </table>
 * \latexonly
 * \begin{tabular}
 * \endlatexonly
 * Like this: \code
    if (box) {
        puts("\n <b>");
    }
 * \endcode
 *
 * \note It dries slowly.
 * \deprecated Use a brush. \param[in] box - The box
 *   to paint.
 * @param shade How dark.
 * \return ::TOY_OK
 * \notefnerr
 * \sa ::toyBox
 */
toyResult toyPaint(toyBox box, int shade);

/**
 * \brief Indented with no-break spaces.
 */
toyResult toyDry(void);

/**
 * \defgroup CARE Care &amp; repair
 * @{
 */

/** Puts the size of \p box->lid. into \p *size, as `::toyDry` and \c ::toyPaint() do. */
toyResult toyMeasure(toyBox box, int* size);

/** @addtogroup TOY
 * @{ */
toyResult toySpray(void);
/** @} */

/** @name Soap
 * @{ */
toyResult toyWash(void);
/** @} */

/** @} */

toyResult toyDrop(void);
